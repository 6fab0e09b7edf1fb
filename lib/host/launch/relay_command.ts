// An agent's hooks and its MCP server run inside the host. The program that the agent starts for them is a relay, which
// passes its arguments and stdin to the host's `relay` call, and prints what comes back.
import { ifPresent, pathExists, replaceFile } from "../../os/files.ts";
import { perlConnectingToHost, SYSTEM_PERL } from "../../os/perl.ts";
import { selfScript, SERVICE_MARK, serviceEnv, SESSION_MARK } from "../../os/self.ts";
import type { RelayedProgram } from "../../protocol/host_methods.ts";
import type { Home } from "../../store/home.ts";

/** Bytes travel as hex digits, so that this needs no JSON library. `relay_process.ts` does the same without Perl. */
const PERL_RELAY = perlConnectingToHost(1) + String.raw`
my ($program, @args) = @ARGV;
# When codex quits, it waits two seconds for its MCP servers' process groups to be empty, and reaps no server meanwhile.
sub leave_group { local $?; setpgrp 0, getpgrp getppid }
END { leave_group }
# Perl drops its handlers before END, so a second SIGTERM could otherwise end it while it is still in the group.
$SIG{TERM} = sub { leave_group; exit 143 };

my $words = join ",", map { '"' . unpack("H*", $_) . '"' } @args;
write_all $host, qq({"id":1,"method":"relay","params":{"program":"$program","args":[$words]}}\n);

my $reads_stdin = $args[0] eq "--stdin";
my $received = "";
while (1) {
  my $ready = "";
  vec($ready, fileno $host, 1) = 1;
  vec($ready, 0, 1) = $reads_stdin;
  if (select($ready, undef, undef, undef) < 1) { must_retry or fail "Cannot wait for input: $!"; next }
  if (vec $ready, fileno $host, 1) {
    sysread $host, $received, 65536, length $received or fail "The session's host gave no answer.";
    while ($received =~ s/^(.*)\n//) {
      my $line = $1;
      fail $1 if $line =~ /"error":\{.*?"message":"(.*?)(?<!\\)"/;
      exit $1 if $line =~ /"exitCode":(\d+)/;
      write_all $1 eq "stdout" ? *STDOUT : *STDERR, pack "H*", $2 if $line =~ /"(stdout|stderr)":"(\w*)"/;
    }
  } else {
    my $length = sysread STDIN, my $bytes, 65536;
    next if !defined $length && must_retry;
    write_all $host, '{"method":"input","params":{"stdin":"' . unpack("H*", $bytes) . qq("}}\n);
    $reads_stdin = $length > 0;
  }
}
`;

/** Returns a command that the agent runs to reach its host. The process belongs to the session, and ends with it. */
export function relayCommand(
  home: Home,
  id: string,
  program: RelayedProgram,
  hasPerl: boolean = pathExists(SYSTEM_PERL),
): string[] {
  const { scratch, socket } = home.session(id);
  const { [SERVICE_MARK]: _, ...env } = serviceEnv(home.dir);
  const assignments = Object.entries({ ...env, [SESSION_MARK]: id }).map(([name, value]) => `${name}=${value}`);
  // The script is kept in a file, because agents expand any variables that they find in a command's arguments.
  const script = `${scratch}/codemonkey.${hasPerl ? "pl" : "sh"}`;
  if (!ifPresent(() => Deno.statSync(script))) replaceFile(script, hasPerl ? PERL_RELAY : `${selfScript()}\n`);
  const relay = hasPerl ? [SYSTEM_PERL, script] : ["/bin/sh", script, "__relay"];
  return ["/usr/bin/env", "-i", ...assignments, ...relay, socket, program];
}

// The launcher is the program that an agent runs in place of its shell. It asks the host how to run the command, runs
// it, and reports how it ended. It is in Perl because Deno would take longer to start than confinement may add.
//
// A message is a four-byte length, and then fields that each end in a NUL:
//   to the host:      kind, folder, the number of arguments, the arguments, the environment
//   to the launcher:  folder, the number of arguments, the arguments, the environment
//   to the host:      the lines of output that may be about something blocked
//   to the launcher:  a note for the agent
import { perlConnectingToHost } from "../../os/perl.ts";
import { SUSPECT_OUTPUT } from "./blocked.ts";

const TIOCNOTTY = Deno.build.os === "darwin" ? 0x20007471 : 0x5422;
/** The exit code that a shell uses for a command that it cannot run. */
const CANNOT_RUN = 126;

export const LAUNCHER = perlConnectingToHost(CANNOT_RUN) + String.raw`
my ($kind, $folder, @args) = @ARGV;
sub read_exactly {
  my $bytes = "";
  sysread($host, $bytes, $_[0] - length $bytes, length $bytes) or fail "The session's host gave no answer."
    while length $bytes < $_[0];
  $bytes;
}
sub call_host {
  write_all $host, pack "N/a*", join "", map { "$_\0" } @_;
  read_exactly(unpack "N", read_exactly 4) =~ /([^\0]*)\0/g;
}

my ($cwd, $count, @env) = call_host $kind, $folder, scalar @args, @args, map { "$_=$ENV{$_}" } keys %ENV;
my @command = splice @env, 0, $count or fail $cwd;

# Output passes through here, so that a blocked write can be explained. Streams that share a file keep their order.
my @targets = join(",", (stat STDOUT)[0, 1]) eq join(",", (stat STDERR)[0, 1]) ? (*STDOUT) : (*STDOUT, *STDERR);
my @streams = map { pipe my $from, my $into; { from => $from, into => $into, to => $_ } } @targets;
my $leads_group = getpgrp == $$;
my $pid = fork // fail "Cannot start a process: $!";
if (!$pid) {
  # The command must not be able to signal the agent's process group, or to type into the agent's terminal.
  setpgrp unless $leads_group;
  if (open my $terminal, "<", "/dev/tty") { ioctl $terminal, ${TIOCNOTTY}, 0 }
  open STDOUT, ">&", $streams[0]{into};
  open STDERR, ">&", $streams[-1]{into};
  opendir my $descriptors, "/dev/fd";
  for my $fd (grep { /^\d+$/ && $_ > 2 } readdir $descriptors) { open my $inherited, "<&=", $fd }
  %ENV = map { split /=/, $_, 2 } @env;
  chdir $cwd or fail "Cannot enter $cwd: $!";
  exec { $command[0] } @command or fail "Cannot run $command[0]: $!";
}
close $_->{into} for @streams;

my ($received, @suspect);
for my $signal ("TERM", "INT", "HUP") {
  $SIG{$signal} = sub { $SIG{$signal} = "IGNORE"; kill $received = $signal, $leads_group ? -$$ : -$pid };
}
$SIG{CHLD} = sub {};

# Passes on what arrives within the time, and returns whether anything did.
sub pass_output {
  my $ready = "";
  vec($ready, fileno $_->{from}, 1) = 1 for @streams;
  return 0 if !@streams || select($ready, undef, undef, $_[0]) < 1;
  my @ready = grep { vec $ready, fileno $_->{from}, 1 } @streams;
  for my $stream (@ready) {
    my $length = sysread $stream->{from}, my $bytes, 65536;
    if (!$length) { @streams = grep { $_ != $stream } @streams if defined $length; next }
    write_all $stream->{to}, $bytes;
    # Programs print an error in several pieces, so only whole lines are looked at.
    my $lines = $stream->{partial} . $bytes;
    $stream->{partial} = substr substr($lines, rindex($lines, "\n") + 1, length $lines, ""), 0, 500;
    my $lower = lc $lines;
    while (@suspect < 20 && $lower =~ /${SUSPECT_OUTPUT}/g) {
      push @suspect, substr($lines, rindex($lines, "\n", $-[0]) + 1, 500) =~ /^([^\n\0]*)/;
    }
  }
  1;
}
pass_output 1 until waitpid($pid, @streams ? 1 : 0) == $pid;
my $status = $?;
for (1 .. 64) { pass_output 0 or last }

# A process that the command left in the background may go on printing.
if (@streams && !(fork // 1)) {
  close $host;
  $SIG{$_} = "IGNORE" for "TERM", "INT", "HUP";
  pass_output undef while @streams;
  exit;
}
if ($received) { $SIG{$received} = "DEFAULT"; kill $received, $$ }
$SIG{CHLD} = "DEFAULT";
write_all *STDERR, join "", call_host @suspect;
exit($status & 127 ? 128 + ($status & 127) : $status >> 8);
`;

// A few helpers are written in Perl, because they run for each of an agent's commands. Perl starts in a millisecond or
// two, where Deno takes thirty. It is part of macOS and of most Linux systems.
const IS_DARWIN = Deno.build.os === "darwin";
const EINTR = 4;
const EAGAIN = IS_DARWIN ? 35 : 11;
const SOCKET_ADDRESS = IS_DARWIN ? "x C Z*" : "S Z*";

export const SYSTEM_PERL = "/usr/bin/perl";

/**
 * Returns the start of a program that takes the path of a host's socket as its first argument. It connects `$host`, and
 * defines `write_all` and `fail`, which exits with the given code. It loads no module, since that would take longer.
 */
export function perlConnectingToHost(failureCode: number): string {
  return String.raw`
sub fail { syswrite STDERR, "codemonkey: $_[0]\n"; exit ${failureCode} }
sub must_retry { $! == ${EINTR} || $! == ${EAGAIN} }
sub write_all {
  my ($to, $bytes) = @_;
  while (length $bytes) {
    my $written = syswrite $to, $bytes;
    if (defined $written) { substr $bytes, 0, $written, "" }
    elsif (must_retry) { select undef, undef, undef, 0.001 }
    else { exit 1 }
  }
}
socket my $host, 1, 1, 0;
connect $host, pack("${SOCKET_ADDRESS}", 1, shift) or fail "Cannot reach the session's host: $!";
`;
}

// The two small programs that a box needs on Linux. They are in Perl because a Deno process would take ten times the
// memory, for as long as the session runs.

/**
 * The first process of the box. Commands cannot signal it, and when it exits the kernel ends them all. It exits once
 * its stdin closes, which also happens when the host dies.
 */
export const INIT = String.raw`
$SIG{CHLD} = "IGNORE";
syswrite STDOUT, "ready\n";
1 while sysread STDIN, my $unused, 1;
kill "TERM", -1;
for (my $left = $ARGV[0]; $left > 0 && kill(0, -1); $left -= 5) { select undef, undef, undef, 0.005 }
`;

/**
 * Carries connections across the box's network namespace. It shares only that namespace, so commands cannot see it. Its
 * arguments are the host's proxy socket, its own socket for connections into the box, and the ports to forward. On both
 * sockets a connection begins with two bytes: a port, or 0 for the HTTP proxy. It prints the HTTP proxy's port.
 */
export const RELAY = String.raw`
my ($proxy, $inbound, @ports) = @ARGV;
$SIG{CHLD} = "IGNORE";
sub unix { pack "S Z*", 1, shift }
sub ipv4 { pack "S n C4 x8", 2, shift, 127, 0, 0, 1 }
sub ipv6 { pack "S n x19 C x4", 10, shift, 1 }
sub socket_for { socket my $socket, unpack("S", shift), 1, 0; $socket }
sub dial { my $socket = socket_for $_[0]; $socket && connect($socket, $_[0]) ? $socket : undef }
sub listen_on { my $socket = socket_for $_[0]; bind($socket, $_[0]) && listen($socket, 128) or die "$!\n"; $socket }
sub copy_both_ways {
  my ($from, $to) = fork() ? @_ : reverse @_;
  while (sysread $from, my $bytes, 65536) { substr $bytes, 0, syswrite($to, $bytes) || exit, "" while length $bytes }
  shutdown $to, 1;
}

# The proxy's port is chosen last, or it could be one of the others.
my %listeners = (inbound => listen_on(unix $inbound), map { $_ => listen_on ipv4 $_ } @ports, 0);
syswrite STDOUT, unpack("x2 n", getsockname $listeners{0}) . "\n";
my $watched = "";
vec($watched, fileno $_, 1) = 1 for *STDIN, values %listeners;
while (1) {
  next if select(my $ready = $watched, undef, undef, undef) < 1;
  exit if vec $ready, 0, 1;
  for my $name (grep { vec $ready, fileno $listeners{$_}, 1 } keys %listeners) {
    accept my $client, $listeners{$name} or next;
    next if fork() // 1;
    close $_ for values %listeners;
    my $server;
    if ($name eq "inbound") {
      sysread $client, my $port, 2;
      $server = dial(ipv4 unpack "n", $port) // dial(ipv6 unpack "n", $port);
    } elsif ($server = dial unix $proxy) {
      syswrite $server, pack "n", $name;
    }
    copy_both_ways $client, $server if $server;
    exit;
  }
}
`;

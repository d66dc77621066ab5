# Shell functions for cases with an ssh target on loopback.

# sshd_up: an sshd on 127.0.0.1:2222 that lets any account in with the key /root/.ssh/fleet.
# Its host key is in root's known_hosts. Unless the case has a roster, it writes one with the
# target "box". The case's /etc/ssh/fleet/first, if any, overrides its settings.
sshd_up() {
  mkdir -p /run/sshd /etc/ssh/fleet
  install -d -m 700 /root/.ssh
  ssh-keygen -q -t ed25519 -N '' -C host -f /etc/ssh/fleet/host_key
  ssh-keygen -q -t ed25519 -N '' -C client -f /root/.ssh/fleet
  install -m 644 /root/.ssh/fleet.pub /etc/ssh/fleet/authorized_keys
  echo "[127.0.0.1]:2222 $(cut -d' ' -f1,2 /etc/ssh/fleet/host_key.pub)" >/root/.ssh/known_hosts
  cat >/etc/ssh/fleet/sshd_config <<CONFIG
Include /etc/ssh/fleet/firs[t]
ListenAddress 127.0.0.1:2222
HostKey /etc/ssh/fleet/host_key
AuthorizedKeysFile /etc/ssh/fleet/authorized_keys
PermitRootLogin prohibit-password
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
UsePAM no
PidFile none
Subsystem sftp internal-sftp
CONFIG
  [ -e /etc/salt/roster ] || cat >/etc/salt/roster <<CONFIG
box:
  host: 127.0.0.1
  port: 2222
  user: root
  priv: /root/.ssh/fleet
CONFIG
  touch /etc/salt/master
  # Commands on the target get sshd's PATH, whatever root's own profile holds.
  rm -f /root/.bashrc
  # A salt-ssh written in Python ships code that needs the same Python on the target.
  local python
  python=$(head -c 200 "$(command -v salt-ssh)" | LC_ALL=C sed -n '1s|^#! *\(/[^ ]*/python[0-9.]*\)$|\1|p')
  [ -z "$python" ] || ln -sf "$python" /usr/local/bin/python3
  daemon_up sshd /usr/sbin/sshd -D -e -f /etc/ssh/fleet/sshd_config
  eventually 20 listening 2222
}

# over ID ARG...: salt-ssh, as one line of JSON with sorted keys.
over() { salt-ssh --static --out=json "$@" | jq -cS .; }

# logins: how many sshd has accepted.
logins() { grep -c '^Accepted' /var/log/fleet/sshd.log; }

# typing QUESTION ANSWER... -- COMMAND...: runs COMMAND on a terminal, answers each question
# once it shows, and prints all that showed.
typing() {
  /usr/bin/python3 - "$@" <<'PYTHON'
import os, pty, sys, time
split = sys.argv.index("--")
script, command = sys.argv[1:split], sys.argv[split + 1:]
pid, terminal = pty.fork()
if pid == 0:
    os.execvp(command[0], command)
shown, answered = b"", 0
try:
    while part := os.read(terminal, 4096):
        shown += part
        if script and script[0].encode() in shown[answered:]:
            time.sleep(0.2)  # for echo to be turned off
            os.write(terminal, script[1].encode() + b"\n")
            script, answered = script[2:], len(shown)
except OSError:
    pass
print(shown.decode().replace("\r", ""))
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
PYTHON
}

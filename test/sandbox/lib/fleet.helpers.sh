# Shell functions for cases with a master and minions, all on loopback.
#
# The master reads the case's /etc/salt/master. Minion ID reads the case's
# /etc/minions/ID/minion.d/*.conf and keeps its keys and caches under /var/minions/ID.
# Minions share the file system, so a state that writes a file puts the minion's id in its name.
# Daemons log to /var/log/fleet/. The functions print nothing unless they fail.

declare -A FLEET_PIDS

# patiently SECONDS COMMAND...: like `eventually`, and silent.
patiently() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@" >/dev/null 2>&1; do
    [ "$SECONDS" -lt "$deadline" ] || { echo "gave up waiting for: $*"; return 1; }
    sleep 0.2
  done
}

# daemon_up NAME COMMAND...: runs COMMAND in the background, in a process group of its own.
daemon_up() {
  local name=$1
  shift
  mkdir -p /var/log/fleet
  setsid "$@" </dev/null >>"/var/log/fleet/$name.log" 2>&1 &
  FLEET_PIDS[$name]=$!
}

# daemon_down NAME: stops it as a service manager does: TERM, then KILL for what is left.
daemon_down() {
  local pid=${FLEET_PIDS[$1]}
  kill "$pid"
  eventually 30 test ! -e "/proc/$pid"
  kill -KILL -- "-$pid" 2>/dev/null
  wait "$pid" 2>/dev/null
  unset "FLEET_PIDS[$1]"
}

# master_up: starts the master and waits for its ret_port.
master_up() {
  mkdir -p /etc/salt/master.d
  touch /etc/salt/master
  printf '%s\n' 'interface: 127.0.0.1' 'worker_threads: 3' >/etc/salt/master.d/00-fleet.conf
  daemon_up master salt-master
  patiently 120 listening 4506
}

master_down() { daemon_down master; }

# minion_start NAME: starts a minion and waits for nothing. Its id is NAME unless minion.d sets one.
minion_start() {
  mkdir -p "/etc/minions/$1/minion.d" "/var/minions/$1"
  cat >"/etc/minions/$1/minion" <<CONFIG
id: $1
master: 127.0.0.1
root_dir: /var/minions/$1
acceptance_wait_time: 1
random_reauth_delay: 1
enable_fqdns_grains: False
CONFIG
  daemon_up "minion-$1" salt-minion -c "/etc/minions/$1"
}

# key_is STATE ID: succeeds if the key is listed under STATE: minions, minions_pre,
# minions_rejected or minions_denied. Without STATE's value (''), under any of them.
key_is() {
  salt-key --out=json -L |
    jq -e --arg state "$1" --arg id "$2" 'if $state == "" then add else .[$state] end | index($id)' >/dev/null
}

# answers ID...: succeeds if each of these minions answers test.ping.
answers() {
  local IFS=,
  salt --out=json -t 3 -L "$*" test.ping | jq -se --argjson n $# 'add | map(select(. == true)) | length == $n' >/dev/null
}

# keys_arrived ID...: succeeds if the master holds a pending or accepted key for each.
keys_arrived() {
  salt-key --out=json -L | jq -e '$ARGS.positional - .minions - .minions_pre == []' --args "$@" >/dev/null
}

# minion_up ID...: starts the minions, accepts their keys and waits until each answers.
minion_up() {
  local id IFS=$' \t\n'
  for id; do minion_start "$id"; done
  patiently 120 keys_arrived "$@" || return
  salt-key -y -a "$(IFS=,; echo "$*")" >/dev/null 2>&1
  patiently 120 answers "$@"
}

minion_down() { daemon_down "minion-$1"; }

# fleet_up ID...: a master and these minions, ready for commands.
fleet_up() { master_up && minion_up "$@"; }

# on ID ARG...: salt-call as that minion, through the master.
on() { salt-call -c "/etc/minions/$1" "${@:2}"; }

# fleet ARG...: `salt`, as one line of JSON with sorted keys.
fleet() { salt --out=json "$@" | jq -csS add; }

# runner ARG...: `salt-run`, as one line of JSON with sorted keys.
runner() { salt-run --out=json "$@" | jq -cS .; }

# settles FILTER COMMAND...: repeats COMMAND until the jq FILTER is true of its output, then prints
# that output. For an effect that may come after the command that asked for it has returned.
settles() {
  local settled
  output_holds() { settled=$("${@:2}"); [ "$(jq "$1" <<<"$settled")" = true ]; }
  patiently 90 output_holds "$@" && echo "$settled"
}

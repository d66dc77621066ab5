# What a deployment asks of a machine's /bin/sh.
umask 022

# put PATH MODE: writes the input. Nobody can read it before it has its mode.
put() {
  mkdir -p "$(dirname "$1")" && (set -C && umask 077 && cat >"$1.$$.part") && chmod "$2" "$1.$$.part" && mv -f "$1.$$.part" "$1"
}

# set_aside PATH...: keeps the files of a former minion.
set_aside() {
  for file; do
    [ ! -e "$file" ] || mv -f "$file" "$file.bak" || return
  done
}

# stop_minion PIDFILE: its number may be another program's by now.
stop_minion() {
  pid=$(cat "$1" 2>/dev/null) || return 0
  { cat "/proc/$pid/cmdline" || ps -o args= -p "$pid"; } 2>/dev/null | grep -q salt-minion || return 0
  kill "$pid"
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ -e "$1" ] && kill -0 "$pid" 2>/dev/null || break
    sleep 1
  done
}

# start_minion BIN_DIR CONFIG_DIR PIDFILE UNIT: prints a warning, if there is one.
start_minion() {
  ln -sf brine-agent "$1/salt-minion" && ln -sf brine-agent "$1/salt-call" || return
  if [ -d /run/systemd/system ]; then
    printf %s "$4" | put /etc/systemd/system/salt-minion.service 644 &&
      systemctl daemon-reload && systemctl -q enable salt-minion && systemctl restart salt-minion
  else
    stop_minion "$3"
    (cd / && "$1/salt-minion" -c "$2" -d) && echo "it has no systemd, so its minion will not start at boot"
  fi
}

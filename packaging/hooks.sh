# What dpkg and rpm run. `pack` sets $package, $units and $settings above, and calls one function below.
# No package of Brine's owns anything in /etc/salt or /var, so neither removal nor purging touches keys or settings.

handover=/var/lib/brine/$package-handover

has_systemd() { [ -d /run/systemd/system ]; }

# control ACTION UNIT: a service that fails must not leave the package half installed.
control() {
  has_systemd || return 0
  if [ -x /usr/sbin/policy-rc.d ] && command -v deb-systemd-invoke >/dev/null; then
    deb-systemd-invoke "$@" || true
  else
    systemctl "$@" || true
  fi
}

reload_units() { ! has_systemd || systemctl daemon-reload || true; }

rotation=/etc/logrotate.d/$package

# logrotate refuses a log that two files name, and Salt's may have stayed. So no package owns this file.
arrange_rotation() {
  mkdir -p "${rotation%/*}"
  for unit in $units; do
    role=${unit#salt-}
    log=/var/log/salt/${role%.service}
    grep -rqsF "$log" "${rotation%/*}" ||
      printf '%s {\n  weekly\n  rotate 7\n  compress\n  create\n  missingok\n  notifempty\n}\n' "$log" >>"$rotation"
  done
}

# Removing one of Salt's rpms takes its settings away and disables its service, so a first install notes both.
before_install() {
  case $1 in install | 1) ;; *) return 0 ;; esac
  rm -rf "$handover"
  mkdir -p /var/lib/brine
  mkdir -m 700 "$handover"
  for file in $settings; do
    [ ! -e "/etc/salt/$file" ] || cp -a "/etc/salt/$file" "$handover/"
  done
  for unit in $units; do
    for link in /etc/systemd/system/*.wants/"$unit"; do
      [ ! -L "$link" ] || touch "$handover/$unit"
    done
  done
}

# It runs once Salt's packages are gone. Only a service that was enabled before is started.
after_install() {
  case ${1:-} in abort-*) return 0 ;; esac
  mkdir -p /etc/salt
  for file in $settings; do
    [ -e "/etc/salt/$file" ] || [ ! -e "$handover/$file" ] || cp -a "$handover/$file" /etc/salt/
  done
  for unit in $units; do
    # Removing a deb may have masked its unit. This leaves an operator's own mask alone.
    ! command -v deb-systemd-helper >/dev/null || deb-systemd-helper unmask "$unit" >/dev/null 2>&1 || true
  done
  arrange_rotation
  reload_units
  for unit in $units; do
    if [ -e "$handover/$unit" ]; then
      systemctl --quiet enable "$unit" || true
      control restart "$unit"
    else
      control try-restart "$unit"
    fi
  done
  rm -rf "$handover"
  rmdir /var/lib/brine 2>/dev/null || true
}

before_removal() {
  case $1 in remove | 0) ;; *) return 0 ;; esac
  rm -f "$rotation"
  for unit in $units; do
    control stop "$unit"
    systemctl --quiet disable "$unit" 2>/dev/null || true
  done
}

after_removal() { reload_units; }

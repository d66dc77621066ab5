# documented WORD...: the first command of the README or the install page that begins so.
documented() { sed -n "s|^    \($* \)|\1|p" /srv/manual | head -n 1; }

# readme_job DIR: runs the README's job twice, on a copy of DIR/examples.
readme_job() (
  cd "$(mktemp -d)" && cp -r "$1/examples" . || exit
  for _ in 1 2; do brine $(documented go run | cut -d" " -f4-) | grep ^Succeeded; done
)

# The sandbox runs no systemd. This systemctl enables and disables for real, and notes what it is to start.
pretend_systemd() {
  mkdir -p /run/systemd/system /run/active
  rm -f /usr/sbin/policy-rc.d
  mv /usr/bin/systemctl /usr/bin/systemctl.real
  cat >/usr/bin/systemctl <<'SH'
#!/bin/bash
unit=${!#}
case " $* " in
  *" try-restart "*) [ ! -e "/run/active/$unit" ] || echo "$unit" >>/run/started ;;
  *" restart "*) touch "/run/active/$unit"; echo "$unit" >>/run/started ;;
  *" stop "*) rm -f "/run/active/$unit" ;;
  *" daemon-reload "*) ;;
  *) exec systemctl.real --root=/ "$@" ;;
esac
SH
  chmod +x /usr/bin/systemctl
}

# services: those that start at boot, and those that were started since it was last asked and still run.
services() {
  echo enabled: $(for unit in salt-{minion,master,api}.service; do [ "$(systemctl is-enabled $unit 2>&1)" != enabled ] || echo $unit; done)
  echo started: $(cd /run/active && ls $(cat /run/started 2>/dev/null) /dev/null | grep salt-)
  rm -f /run/started
}

# kept: what must outlive every step.
kept() { sha256sum /etc/salt/{minion,master,pki/minion/minion.pem,pki/master/minions/web1}; stat -c '%n %a' /etc/salt/{minion,master,pki/minion/minion.pem}; }

# salt_files ROLE ROOT: the files of a stand-in for Salt's package.
salt_files() {
  mkdir -p "$2"/{usr/bin,etc/salt/pki/$1,usr/lib/systemd/system}
  printf '#!/bin/sh\necho Salt\n' >"$2/usr/bin/salt-$1"
  echo 'user: root' >"$2/etc/salt/$1"
  printf '[Service]\nExecStart=/usr/bin/salt-%s\n[Install]\nWantedBy=multi-user.target\n' "$1" >"$2/usr/lib/systemd/system/salt-$1.service"
}

# salt_in_use: the minion is set up and running. The master has keys, and its settings as they came.
salt_in_use() {
  echo 'greeting: hello' >>/etc/salt/minion
  chmod 600 /etc/salt/minion
  mkdir -p /etc/salt/pki/master/minions
  echo private >/etc/salt/pki/minion/minion.pem
  echo public >/etc/salt/pki/master/minions/web1
  systemctl --quiet enable salt-minion.service
  touch /run/active/salt-minion.service
}

# Salt's debs stop their service when they go, and may mask it. salt-common has salt-call.
use_deb() {
  pretend_systemd
  deb() {
    printf '%s\n' "Package: salt-$1" 'Version: 3007.8' 'Architecture: all' 'Maintainer: test' 'Description: stand-in' >"/tmp/$1/DEBIAN/control"
    dpkg-deb -b "/tmp/$1" "/tmp/salt-$1.deb"
  }
  salt_install() {
    mkdir -p /tmp/{minion,master,common}/DEBIAN /tmp/common/{usr/bin,lib}
    touch /tmp/common/usr/bin/salt-call
    for role in minion master; do
      salt_files $role /tmp/$role
      mv /tmp/$role/usr/lib /tmp/$role/
      echo /etc/salt/$role >/tmp/$role/DEBIAN/conffiles
      printf '#!/bin/sh\nsystemctl stop salt-%s.service\n' $role >/tmp/$role/DEBIAN/prerm
      printf '#!/bin/sh\ndeb-systemd-helper mask salt-%s.service\n' $role >/tmp/$role/DEBIAN/postrm
      chmod +x /tmp/$role/DEBIAN/p*
      deb $role
    done
    deb common
    # Without the machine's own packages and lists, apt is quick.
    rm -rf /var/lib/apt/lists /var/lib/dpkg/triggers/*; : >/var/lib/dpkg/status
    dpkg -i /tmp/salt-*.deb && salt_in_use
  } >&2
  brine_install() { (cd "$1" && $(documented apt-get install) -y >&2); }
  brine_remove() { $(documented apt-get purge) -y >&2; }
}

# Salt's rpms disable their service when they go, and rpm takes their settings away.
use_rpm() {
  pretend_systemd
  mkdir -p /etc/rpm
  echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
  build() {
    printf '%s\n' "Name: $1" 'Version: 3007.8' 'Release: 0' 'Summary: stand-in' 'License: MIT' 'BuildArch: noarch' 'AutoReqProv: no' "${@:2}" >/tmp/salt.spec
    rpmbuild --quiet -bb --define '_rpmdir /tmp' --define '_topdir /tmp/rpmbuild' --define '__os_install_post %{nil}' /tmp/salt.spec
  }
  salt_install() {
    build sh 'Provides: /bin/sh' %description - %files
    for role in minion master; do
      salt_files $role /tmp/$role
      build salt-$role %description - %install "cp -r /tmp/$role/. %{buildroot}" \
        %preun "systemctl disable salt-$role.service; systemctl stop salt-$role.service" \
        %files /usr/bin/salt-$role /usr/lib/systemd/system/salt-$role.service "%config(noreplace) /etc/salt/"{$role,pki/$role}
    done
    rpm -i /tmp/noarch/*.rpm && salt_in_use
  } >&2
  brine_install() { (cd "$1" && $(documented rpm -U) >&2); }
  brine_remove() { $(documented rpm -e) >&2; }
}

.anchors:
  - &key AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
  - &keys |
    useradd -m ada; install -d -o ada /home/ada/.ssh
    echo "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA" >/home/ada/.ssh/authorized_keys
  - &crontab printf '%s\n' '# Lines below here are managed by Salt, do not edit' A=1 '@daily tidy' '1 2 * * * other' | crontab -
  - &greeters |
    update-alternatives --install /usr/local/bin/greeter greeter /bin/echo 10
    update-alternatives --install /usr/local/bin/greeter greeter /bin/true 5
  - &kernel
    /usr/local/sbin/lsmod: "#!/bin/sh\nsed 's/$/ 4096 0/' /srv/loaded\n"
    /usr/local/sbin/modprobe: "#!/bin/sh\necho $2 >>/srv/loaded\n"
    /usr/local/sbin/rmmod: "#!/bin/sh\nsed -i /$2/d /srv/loaded\n"
    /srv/loaded: "old_driver\n"

cron.present:
  - {setup: *crontab, args: {name: report, minute: random, hour: '1:5', comment: "two\nlines\n"}, needs: [crontab], fails: crontab, check: crontab -l | grep other}
cron.absent:
  - {setup: *crontab, args: {name: tidy}, needs: [crontab], fails: crontab}
cron.env_present:
  - {setup: *crontab, args: {name: MAILTO}, needs: [crontab], fails: crontab}
cron.env_absent:
  - {setup: *crontab, args: {name: A}, needs: [crontab], fails: crontab}
cron.file:
  - {files: {/srv/salt/tab: "@daily tidy\r\n"}, args: {name: 'salt://tab', user: daemon}, needs: [crontab], fails: crontab}

ssh_auth.present:
  - {setup: useradd -m ada, args: {name: *key, user: ada, options: ['command="a b"']}}
  - setup: useradd -m ada; mkdir /srv/secret; runuser -u ada -- ln -s /srv/secret /home/ada/.ssh
    args: {name: *key, user: ada}
    kind: fails
    check: test ! -e /srv/secret/authorized_keys
ssh_auth.absent:
  - {setup: *keys, args: {name: *key, user: ada}}
ssh_auth.manage:
  - {setup: *keys, args: {user: ada, ssh_keys: [ssh-rsa QUJD new]}, check: 'test "$(cat /home/ada/.ssh/authorized_keys)" = "ssh-rsa QUJD new"'}
ssh_known_hosts.present:
  - {args: {name: git, port: 2222, key: *key, enc: ssh-ed25519}, needs: [ssh-keygen], check: "ssh-keygen -F '[git]:2222' -f /etc/ssh/ssh_known_hosts"}
  - files: {/usr/local/sbin/ssh-keyscan: "#!/bin/sh\necho git ssh-rsa QUJD\n"}
    args: {name: git, user: root}
    fails: ssh-keyscan
ssh_known_hosts.absent:
  - {files: {/etc/ssh/ssh_known_hosts: "git,web ssh-rsa QUJD\n"}, args: {name: git}, check: grep -x 'web ssh-rsa QUJD' /etc/ssh/ssh_known_hosts}

host.present:
  - {args: {name: db, ip: [10.0.0.1, 'fd00::1'], comment: primary}, observe: cat /etc/hosts}
host.absent:
  - {setup: echo 10.0.0.1 db web >>/etc/hosts, args: {name: db, ip: 10.0.0.1}, observe: cat /etc/hosts}
host.only:
  - {args: {name: 10.0.0.1, hostnames: [a, b]}, observe: cat /etc/hosts}
alias.present:
  - {files: {/usr/local/sbin/newaliases: "#!/bin/sh\n"}, args: {name: ops, target: [ada, bob]}, fails: newaliases}
alias.absent:
  - {files: {/etc/aliases: "ops: ada,\n  bob\nkept: x\n"}, args: {name: ops}, check: 'test "$(cat /etc/aliases)" = "kept: x"'}
logrotate.set:
  - files: {/etc/logrotate.conf: "/var/log/a {\n  postrotate\n    kill ${A}\n  endscript\n}\n"}
    args: {key: /var/log/a, value: rotate, setting: 0}
    check: grep -F 'kill ${A}' /etc/logrotate.conf

sysctl.present:
  - {args: {name: net.core.somaxconn, value: 777}, needs: [sysctl], fails: sysctl, observe: cat /proc/sys/net/core/somaxconn}
kmod.present:
  - {files: *kernel, args: {name: new-driver, persist: true}, fails: modprobe}
kmod.absent:
  - {files: *kernel, args: {name: old_driver}, fails: rmmod}
timezone.system:
  - {files: {/etc/adjtime: "0.0 0 0.0\n0\nLOCAL\n"}, args: {name: Europe/Oslo}}
locale.present:
  - {setup: ': >/etc/locale.gen', args: {name: nb_NO}, needs: [locale-gen], fails: locale-gen}
locale.system:
  - args: {name: nb_NO.UTF-8}

alternatives.install:
  - {args: {name: greeter, link: /usr/local/bin/greeter, path: /bin/echo, priority: 10}, needs: [update-alternatives], fails: update-alternatives --install}
alternatives.remove:
  - {setup: *greeters, args: {name: greeter, path: /bin/echo}, needs: [update-alternatives], fails: update-alternatives --remove}
alternatives.set:
  - {setup: *greeters, args: {name: greeter, path: /bin/true}, needs: [update-alternatives], fails: update-alternatives --set}
alternatives.auto:
  - setup: update-alternatives --install /usr/local/bin/greeter greeter /bin/echo 10; update-alternatives --set greeter /bin/echo
    args: {name: greeter}
    needs: [update-alternatives]
    fails: update-alternatives --auto
debconf.set:
  - {args: {name: demo, data: {demo/secret: {type: password, value: plum}}}, needs: [debconf-get-selections], fails: debconf-set-selections}
debconf.set_file:
  - files: {/srv/salt/answers: "demo demo/port string {{ port }}\n"}
    args: {source: 'salt://answers', template: jinja, context: {port: 80}}
    needs: [debconf-get-selections]
    fails: debconf-set-selections

mount.mounted:
  - {args: {name: /srv/a b, device: tmpfs, fstype: tmpfs, mkmnt: true, opts: 'size=1m,mode=0750,exec'}, fails: mount, observe: &mounts cat /proc/mounts}
  - {setup: mkdir /srv/from /srv/to, args: {name: /srv/to, device: /srv/from, fstype: none, opts: bind}, observe: *mounts}
  - {setup: &mounted mkdir /srv/a; mount -t tmpfs -o size=1m tmpfs /srv/a, args: {name: /srv/a, device: tmpfs, fstype: tmpfs, opts: size=2m}, observe: *mounts}
  - {setup: *mounted, args: {name: /srv/a, device: tmpfs, fstype: tmpfs, persist: false}, watch: true, kind: repeats, fails: mount}
mount.unmounted:
  - {setup: *mounted, args: {name: /srv/a}, fails: umount, observe: *mounts}
mount.swap:
  - files:
      /usr/local/sbin/swapon: "#!/bin/sh\nif [ $1 = --summary ]; then cat /srv/swaps; else echo $2 file 1024 0 -2 >>/srv/swaps; fi\n"
      /srv/swaps: "Filename Type Size Used Priority\n"
    args: {name: /srv/swapfile}
    fails: swapon /srv/swapfile
mount.fstab_present:
  - args: {name: /dev/vdx1, fs_file: /data, fs_vfstype: ext4, mount: false}
mount.fstab_absent:
  - {files: {/etc/fstab: "/dev/vdx1 /data ext4 defaults 0 2 # old\n"}, args: {name: /dev/vdx1, fs_file: /data}}
blockdev.tuned:
  - files:
      /srv/ahead: "256\n"
      /usr/local/sbin/blockdev: "#!/bin/sh\nif [ $1 = --setra ]; then echo $2 >/srv/ahead; else echo 0; cat /srv/ahead /srv/ahead; fi\n"
    args: {name: /dev/disk1, read-ahead: 1024, read-write: true}
    fails: blockdev --setra
blockdev.formatted:
  - {setup: truncate -s 8M /srv/image, args: {name: /srv/image}, needs: [mkfs.ext4, blkid], fails: mkfs}

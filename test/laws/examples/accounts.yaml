user.present:
  - args: {name: ada, uid: 2001, groups: [adm], fullname: Ada Lovelace, password: $6$salt$hash, password_lock: true, maxdays: 90}
    fails: useradd
    check: getent shadow ada | grep -F 'ada:!$6$salt$hash:'
  - setup: useradd -m -G mail ada
    args: {name: ada, shell: /bin/bash, groups: [adm], password: secret, hash_password: true, date: 19000}
    fails: usermod
    check: test "$(id -Gn ada)" = "ada adm"
  - setup: useradd -M ada
    args: {name: ada, home: /srv/homes/ada}
    check: test "$(stat -c %U /srv/homes /srv/homes/ada | xargs)" = "root ada"
user.absent:
  - setup: useradd -m ada
    args: {name: ada, purge: true}
    fails: userdel
    check: test ! -e /home/ada
group.present:
  - args: {name: crew, gid: 2001, members: [daemon]}
    fails: groupadd
  - setup: groupadd -U daemon,mail crew
    args: {name: crew, addusers: [backup], delusers: [mail]}
    fails: gpasswd
group.absent:
  - setup: groupadd crew
    args: {name: crew}
    fails: groupdel

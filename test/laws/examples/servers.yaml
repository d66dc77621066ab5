.apache: &apache
  /usr/local/sbin/a2enmod: &a2enmod |
    #!/bin/bash
    program=${0##*/}
    case $program in
      *mod) link=mods-enabled/$1.load ;;
      *site) link=sites-enabled/$1.conf ;;
      *conf) link=conf-enabled/$1.conf ;;
    esac
    mkdir -p "/etc/apache2/${link%/*}"
    case $program in
      a2en*) ln -s "../${link/enabled/available}" "/etc/apache2/$link" ;;
      *) rm "/etc/apache2/$link" ;;
    esac
  /usr/local/sbin/a2dismod: *a2enmod
  /usr/local/sbin/a2ensite: *a2enmod
  /usr/local/sbin/a2dissite: *a2enmod
  /usr/local/sbin/a2enconf: *a2enmod
  /usr/local/sbin/a2disconf: *a2enmod
apache.configfile:
  - files: {/usr/local/sbin/apachectl: "#!/bin/sh\n"}
    args: {name: /srv/site.conf, config: [Listen: 80, VirtualHost: {this: '*:80', ServerAlias: [a, b]}]}
    check: grep -x 'ServerAlias b' /srv/site.conf
apache_module.enabled:
  - {files: *apache, args: {name: rewrite}, fails: a2enmod}
apache_module.disabled:
  - {files: *apache, setup: a2enmod cgi, args: {name: cgi}, fails: a2dismod}
apache_site.enabled:
  - {files: *apache, args: {name: example.org}, fails: a2ensite}
apache_site.disabled:
  - {files: *apache, setup: a2ensite shop, args: {name: shop}, fails: a2dissite}
apache_conf.enabled:
  - {files: *apache, args: {name: hardening}, fails: a2enconf}
apache_conf.disabled:
  - {files: *apache, setup: a2enconf hardening, args: {name: hardening}, fails: a2disconf}

.supervisor: &supervisor
  needs: [supervisord]
  files:
    /srv/supervisord.conf: |
      [supervisord]
      logfile=/var/cache/supervisord.log
      pidfile=/var/cache/supervisord.pid
      childlogdir=/var/cache
      [unix_http_server]
      file=/var/cache/supervisor.sock
      [supervisorctl]
      serverurl=unix:///var/cache/supervisor.sock
      [rpcinterface:supervisor]
      supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
      [program:busy]
      command=sleep 900
      startsecs=0
      [program:idle]
      command=sleep 900
      startsecs=0
      autostart=false
  setup: |
    ctl() { supervisorctl -c /srv/supervisord.conf "$@"; }
    supervisord -c /srv/supervisord.conf
    for _ in {1..60}; do ctl status busy | grep -q RUNNING && break; sleep 0.5; done
    first=$(ctl pid busy)
    printf '[program:fresh]\ncommand=sleep 900\nstartsecs=0\n' >>/srv/supervisord.conf
supervisord.running:
  - {<<: *supervisor, args: {name: idle, conf_file: /srv/supervisord.conf}, fails: supervisorctl start, check: ctl status idle}
  - {<<: *supervisor, args: {name: fresh, conf_file: /srv/supervisord.conf}, check: ctl status fresh}
  - {<<: *supervisor, args: {name: busy, update: true, conf_file: /srv/supervisord.conf}, check: ctl pid fresh}
  - {<<: *supervisor, args: {name: busy, conf_file: /srv/supervisord.conf}, watch: true, kind: repeats, check: '[ "$(ctl pid busy)" != "$first" ]'}
supervisord.dead:
  - {<<: *supervisor, args: {name: busy, conf_file: /srv/supervisord.conf}, fails: supervisorctl stop, check: '[[ $(ctl status busy) == *STOPPED* ]]'}

rsync.synchronized:
  - files: {/srv/from/new: new, /srv/from/skip.tmp: skip, /srv/to/stale: stale}
    args: {name: /srv/to, source: /srv/from/, delete: true, exclude: '*.tmp'}
    needs: [rsync]
    fails: rsync
    check: '[ "$(ls /srv/to)" = new ]'
  - {files: {/srv/from/new: new}, args: {name: /srv/deep/to, source: /srv/from/, prepare: true}, needs: [rsync], check: test -f /srv/deep/to/new}

webutil.user_exists:
  - args: {name: ann, password: "-sé cret", htpasswd_file: /srv/users, options: B, update: true}
    needs: [htpasswd]
    fails: htpasswd
    check: htpasswd -bv /srv/users ann '-sé cret'
  - setup: htpasswd -bc /srv/users ann old; htpasswd -b /srv/users bob kept
    args: {name: ann, password: new, htpasswd_file: /srv/users, update: true}
    needs: [htpasswd]
    check: htpasswd -bv /srv/users ann new; htpasswd -bv /srv/users bob kept
webutil.user_absent:
  - {setup: htpasswd -bc /srv/users ann old, args: {name: ann, htpasswd_file: /srv/users}, needs: [htpasswd], fails: htpasswd}

.sysrc: &sysrc
  /etc/rc.conf: "old_enable=YES\n"
  /usr/local/sbin/sysrc: |
    #!/bin/bash
    case $2 in
      -x) sed -i "/^$3=/d" /etc/rc.conf ;;
      *=*) echo "$2" >>/etc/rc.conf ;;
      *) sed -n "s|^$2=|/etc/rc.conf: $2: |p" /etc/rc.conf | grep . || { echo "sysrc: unknown variable '$2'" >&2; exit 1; } ;;
    esac
sysrc.managed:
  - {files: *sysrc, args: {name: sshd_enable, value: true}, fails: sysrc =, check: grep -x sshd_enable=YES /etc/rc.conf}
sysrc.absent:
  - {files: *sysrc, args: {name: old_enable}, fails: sysrc -x}

.rabbitmq: &rabbitmq
  /srv/rabbit/users/old: ""
  /srv/rabbit/vhosts/old: ""
  /srv/rabbit/plugins/old: ""
  /srv/rabbit/nodes: "rabbit@node1\n"
  /srv/rabbit/policies: '[{"vhost": "/", "name": "old", "pattern": ".*", "definition": {"max-length": 1}, "priority": 0}]'
  /usr/local/sbin/rabbitmqctl: |
    #!/bin/bash
    cd /srv/rabbit
    case $1 in
      list_vhosts) ls vhosts | jq -R '{name: .}' | jq -s . ;;
      add_vhost) touch "vhosts/$3" ;;
      delete_vhost) rm "vhosts/$3" ;;
      list_users) ls users | jq -R --arg tags "$(cat tags)" '{user: ., tags: ($tags / " ")}' | jq -s . ;;
      add_user) cat >"users/$3" ;;
      authenticate_user) cmp -s - "users/$3" ;;
      delete_user) rm "users/$3" ;;
      set_user_tags) echo "${*:4}" >tags ;;
      set_permissions) echo "[{\"vhost\":\"$3\",\"configure\":\"$6\",\"write\":\"$7\",\"read\":\"$8\"}]" >grants ;;
      list_user_permissions) cat grants ;;
      list_policies) cat policies ;;
      set_policy) jq -n --arg name "$6" --arg pattern "$7" --arg text "$8" '[{vhost: "/", $name, $pattern, definition: $text, priority: 0}]' >policies ;;
      clear_policy) : >policies ;;
      cluster_status) jq -R . nodes | jq -s '{disk_nodes: .}' ;;
      join_cluster) echo "$3" >>nodes ;;
      stop_app | start_app) ;;
      *) exit 64 ;;
    esac
  /usr/local/sbin/rabbitmq-plugins: |
    #!/bin/bash
    cd /srv/rabbit/plugins
    case $1 in
      list) echo 'Listing plugins with pattern ".*" ...'; ls ;;
      enable) touch "$2" ;;
      disable) rm "$2" ;;
    esac
rabbitmq_user.present:
  - {files: *rabbitmq, args: {name: ann, password: word, tags: [monitoring], perms: [{/: ['', '^a', '.*']}]}, needs: [jq], fails: rabbitmqctl add_user}
rabbitmq_user.absent:
  - {files: *rabbitmq, args: {name: old}, needs: [jq], fails: rabbitmqctl delete_user}
rabbitmq_vhost.present:
  - {files: *rabbitmq, args: {name: shop}, needs: [jq], fails: rabbitmqctl add_vhost}
rabbitmq_vhost.absent:
  - {files: *rabbitmq, args: {name: old}, needs: [jq], fails: rabbitmqctl delete_vhost}
rabbitmq_plugin.enabled:
  - {files: *rabbitmq, args: {name: rabbitmq_management}, fails: rabbitmq-plugins enable}
rabbitmq_plugin.disabled:
  - {files: *rabbitmq, args: {name: old}, fails: rabbitmq-plugins disable}
rabbitmq_policy.present:
  - {files: *rabbitmq, args: {name: old, pattern: '.*', definition: '{"max-length": 2}'}, needs: [jq], fails: rabbitmqctl set_policy}
rabbitmq_policy.absent:
  - {files: *rabbitmq, args: {name: old}, fails: rabbitmqctl clear_policy}
rabbitmq_cluster.joined: &joined
  - {files: *rabbitmq, args: {name: cluster, host: node}, needs: [jq], fails: rabbitmqctl join_cluster}
rabbitmq_cluster.join: *joined

.lvm: &lvm
  /usr/local/sbin/lvm: &lvm-program |
    #!/bin/bash
    last=${!#}
    physical() { echo "  $last:$1:2097152:-1:8:8:-1:4096:255:255:0:id" >"/srv/${last##*/}"; }
    case ${0##*/} in
      *display) cat "/srv/${last##*/}" || exit 5 ;;
      pvcreate) physical ;;
      *remove) rm "/srv/${last##*/}" ;;
      vgextend) physical "$2" ;;
      vgcreate) physical "$3"; echo "  $3:r/w:772:-1:0:0:0:-1:0:1:1:1044480:4096:255:0:255:id" >"/srv/$3" ;;
      lvcreate) echo "  /dev/$last/$3:$last:3:1:-1:0:$(($5 * 8192)):$5:-1:0:-1:253:0" >"/srv/$3" ;;
      lvresize) echo "  $last:data:3:1:-1:0:$(($3 * 8192)):$3:-1:0:-1:253:0" >"/srv/${last##*/}" ;;
    esac
  /usr/local/sbin/pvdisplay: *lvm-program
  /usr/local/sbin/vgdisplay: *lvm-program
  /usr/local/sbin/lvdisplay: *lvm-program
  /usr/local/sbin/pvcreate: *lvm-program
  /usr/local/sbin/vgcreate: *lvm-program
  /usr/local/sbin/vgextend: *lvm-program
  /usr/local/sbin/lvcreate: *lvm-program
  /usr/local/sbin/lvresize: *lvm-program
  /usr/local/sbin/pvremove: *lvm-program
  /usr/local/sbin/vgremove: *lvm-program
  /usr/local/sbin/lvremove: *lvm-program
lvm.pv_absent:
  - {files: *lvm, setup: pvcreate /dev/disk1, args: {name: /dev/disk1}, fails: pvremove}
lvm.vg_absent:
  - {files: *lvm, setup: vgcreate -qq -- data /dev/disk1, args: {name: data}, fails: vgremove}
lvm.lv_absent:
  - {files: *lvm, setup: lvcreate -qq -n logs -l 2 data, args: {name: logs, vgname: data}, fails: lvremove}
lvm.pv_present:
  - {files: *lvm, args: {name: /dev/disk1}, fails: pvcreate}
lvm.vg_present:
  - {files: *lvm, args: {name: data, devices: /dev/disk1}, fails: vgcreate}
  - {files: *lvm, setup: vgcreate -qq -- data /dev/disk1; pvcreate /dev/disk2, args: {name: data, devices: '/dev/disk1,/dev/disk2'}, fails: vgextend}
lvm.lv_present:
  - {files: *lvm, args: {name: logs, vgname: data, extents: 4}, fails: lvcreate}
  - {files: *lvm, setup: lvcreate -qq -n logs -l 2 data, args: {name: logs, vgname: data, extents: 4}, fails: lvresize}

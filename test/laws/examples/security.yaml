.anchors:
  - &iptables iptables -N web; iptables -A web -p tcp --dport 22 -j ACCEPT
  - &nft nft 'add table ip filter; add chain ip filter input { type filter hook input priority 0; }; add rule ip filter input tcp dport 22 accept'
  - &selinux
    /etc/selinux/config: "SELINUX=permissive\n"
    /srv/se/mode: "Permissive\n"
    /srv/se/boolean: "SELinux boolean  State  Default Description\nhttpd_can_connect (off  ,  off)  Allow it\n"
    /srv/se/modules: "100 apache pp\n"
    /srv/se/fcontext: "/srv/old(/.*)?   all files   system_u:object_r:var_t:s0 \n"
    /srv/se/port: "http_port_t  tcp  80, 81\n"
    /usr/local/sbin/getenforce: "#!/bin/sh\ncat /srv/se/mode\n"
    /usr/local/sbin/setenforce: "#!/bin/sh\necho $1 >/srv/se/mode\n"
    /usr/local/sbin/setsebool: "#!/bin/sh\nsed -i s/off/on/g /srv/se/boolean\n"
    /usr/local/sbin/semodule: |
      #!/bin/sh
      case $1 in
        -lfull) cat /srv/se/modules ;;
        -d) sed -i "/$2/s/$/ disabled/" /srv/se/modules ;;
        -r) sed -i "/$2/d" /srv/se/modules ;;
        -i) echo "400 $2 pp" >>/srv/se/modules ;;
      esac
    /usr/local/sbin/semanage: |
      #!/bin/sh
      case "$1 $2" in
        *-l) cat /srv/se/$1 ;;
        *--delete) : >/srv/se/$1 ;;
        "fcontext --add") echo "$8  all files  system_u:object_r:$6:s0" >>/srv/se/$1 ;;
        "port --add") echo "$6 $4 $8" >>/srv/se/$1 ;;
      esac
    /usr/local/sbin/restorecon: |
      #!/bin/sh
      if [ $1 = -vF ]; then touch /srv/se/labelled; echo "Relabeled $3 from u:r:old_t:s0 to u:r:new_t:s0"
      elif [ ! -e /srv/se/labelled ]; then echo "Would relabel $3 from u:r:old_t:s0 to u:r:new_t:s0"; fi
  - &firewalld
    /srv/fw/zones: "public\n"
    /srv/fw/services: "ssh\n"
    /srv/fw/ports: "21/tcp\n"
    /srv/fw/protocols: ""
    /usr/local/sbin/firewall-cmd: |
      #!/bin/bash
      for option; do
        noun=${option#--*-}
        case $option in
          --get-* | --list-*) cat /srv/fw/$noun ;;
          --add-* | --new-*) echo "${option#*=}" >>/srv/fw/${noun%%=*}s ;;
          --remove-*) sed -i "\|${option#*=}|d" /srv/fw/${noun%%=*}s ;;
        esac
      done

iptables.append:
  - {args: {chain: web, jump: ACCEPT, protocol: udp, dports: [53, 123], comment: 'a "b"', save: true}, fails: iptables -A, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
  - {args: {chain: web, rules: [{name: a, jump: DROP}, {name: b, jump: RETURN}]}, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
iptables.insert:
  - {args: {chain: web, position: -1, jump: DROP, source: 10.0.0.0/8}, fails: iptables -I, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
iptables.delete:
  - {args: {chain: web, jump: ACCEPT, protocol: tcp, dport: 22}, fails: iptables -D, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
iptables.chain_present:
  - {args: {name: mail}, fails: iptables -N, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
iptables.chain_absent:
  - {args: {name: web}, fails: iptables -X, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
iptables.set_policy:
  - {args: {chain: FORWARD, policy: DROP}, fails: iptables -P, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run]}
iptables.flush:
  - {args: {chain: web}, fails: iptables -F, setup: *iptables, needs: [iptables], observe: iptables -S, ignore: [/run], kind: repeats}

nftables.append:
  - {args: {chain: input, jump: accept, proto: tcp, dports: '443,80', connstate: 'new,established', source: 10.0.0.1/32, if: lo, counter: true, save: true}, fails: nft add, setup: *nft, needs: [nft], observe: nft -s list ruleset}
  - {args: {chain: input, jump: reject, proto: tcp, dport: 'https,8000-8010,8005-8020', source: 10.1.2.3/8}, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.insert:
  - {args: {chain: input, jump: drop, proto: udp}, fails: nft insert, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.delete:
  - {args: {chain: input, jump: accept, proto: tcp, dport: 22}, fails: nft delete, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.chain_present:
  - {args: {name: out, table_type: filter, hook: output, priority: -10}, fails: nft add, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.chain_absent:
  - {args: {name: input}, fails: nft delete, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.table_present:
  - {args: {name: nat, family: inet}, fails: nft add, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.table_absent:
  - {args: {name: filter}, fails: nft delete, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.set_policy:
  - {args: {chain: input, policy: DROP}, fails: nft add, setup: *nft, needs: [nft], observe: nft -s list ruleset}
nftables.flush:
  - {args: {chain: input}, fails: nft flush, setup: *nft, needs: [nft], observe: nft -s list ruleset, kind: repeats}

selinux.mode:
  - {files: *selinux, args: {name: enforcing}, fails: setenforce}
selinux.boolean:
  - {files: *selinux, args: {name: httpd_can_connect, value: true, persist: true}, fails: setsebool}
selinux.module:
  - {files: *selinux, args: {name: apache, module_state: Disabled}, fails: semodule -d}
selinux.module_install:
  - {files: *selinux, args: {name: own}, fails: semodule, kind: repeats}
selinux.module_remove:
  - {files: *selinux, args: {name: apache}, fails: semodule -r}
selinux.fcontext_policy_present:
  - {files: *selinux, args: {name: '/srv/www(/.*)?', sel_type: www_t}, fails: semanage --add}
selinux.fcontext_policy_absent:
  - {files: *selinux, args: {name: '/srv/old(/.*)?'}, fails: semanage --delete}
selinux.fcontext_policy_applied:
  - {files: *selinux, args: {name: /srv}, fails: restorecon -vF}
selinux.port_policy_present:
  - {files: *selinux, args: {name: tcp/8080, sel_type: http_port_t}, fails: semanage --add}
selinux.port_policy_absent:
  - {files: *selinux, args: {name: tcp/81}, fails: semanage --delete}

firewalld.present:
  - {files: *firewalld, args: {name: public, ports: [22/tcp], prune_ports: true, services: [http]}, fails: firewall-cmd --add}
firewalld.service:
  - {files: *firewalld, args: {name: ssh, ports: [22/tcp], protocols: [igmp]}, fails: firewall-cmd --add}

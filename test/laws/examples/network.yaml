.ifupdown: &ifupdown
  needs: [ifup]
  ignore: [/run/network]
  observe: ip -o -4 address
  files:
    /etc/network/interfaces: "# Kept.\nauto lo old0\niface lo inet loopback\niface old0 inet static\naddress 10.1.0.1/24\n"
    /etc/init.d/networking: "#!/bin/sh\necho \"$1\" >>/srv/networking\n"
  setup: mkdir -p /run/network; ip link add old0 type veth peer name new0; ifup old0
network.managed:
  - <<: *ifupdown
    args: {name: new0, proto: static, ipaddr: 10.2.0.1, netmask: 255.255.255.0, dns: [10.0.0.1, 10.0.0.2], mtu: 1400}
    check: ip address show new0 | grep 10.2.0.1/24; grep Kept /etc/network/interfaces
  - <<: *ifupdown
    args: {name: old0, proto: static, ipaddr: 10.1.0.2/24}
    check: '[ "$(ip -o -4 address show old0 | grep -o "10.1.0../24")" = 10.1.0.2/24 ]; grep -x "auto lo" /etc/network/interfaces'
  - {<<: *ifupdown, args: {name: old0, enabled: false, proto: static, ipaddr: 10.1.0.1/24}}
  - {<<: *ifupdown, setup: mkdir -p /run/network; ip link add old0 type veth, args: {name: old0, proto: static, ipaddr: 10.1.0.1/24}, fails: ifup}
network.routes:
  - <<: *ifupdown
    args: {name: old0, routes: [{name: far, ipaddr: 10.9.0.0, netmask: 255.255.0.0, gateway: 10.1.0.254}], require_reboot: true}
    check: IFACE=old0 /etc/network/if-up.d/route-old0; ip route | grep 10.9.0.0/16
network.system:
  - <<: *ifupdown
    args: {name: system, enabled: true, hostname: web.example.test, search: [a.test, b.test], require_reboot: true}
    check: grep -x web /etc/hostname; grep -x 'search a.test b.test' /etc/resolv.conf; grep nameserver /etc/resolv.conf

.bind: &bind
  needs: [named, nsupdate]
  ignore: [/run/named]
  observe: dig @127.0.0.1 +noall +answer example.test AXFR
  files:
    /etc/salt/minion.d/ddns.conf: "ddns.keyfile: /srv/keys.json\nddns.keyalgorithm: hmac-sha256\n"
    /srv/keys.json: '{"updater.": "bm90IGEgcmVhbCBzZWNyZXQ="}'
    /srv/named.conf: |
      options { directory "/var/cache"; recursion no; notify no; dnssec-validation no; listen-on-v6 { none; }; };
      controls { };
      key updater { algorithm hmac-sha256; secret "bm90IGEgcmVhbCBzZWNyZXQ="; };
      zone "example.test" { type primary; file "example.zone"; allow-update { key updater; }; allow-transfer { any; }; };
    /var/cache/example.zone: |
      @ 60 SOA ns admin 1 60 60 60 60
      @ 60 NS ns
      ns 60 A 127.0.0.1
      old 60 A 10.0.0.1
      old 60 A 10.0.0.2
  setup: |
    named -n 1 -c /srv/named.conf
    for _ in {1..120}; do dig @127.0.0.1 +short old.example.test | grep -q 10.0.0.1 && break; sleep 0.25; done
ddns.present:
  - {<<: *bind, args: {name: old, zone: example.test, ttl: 60, data: 10.0.0.1, replace: true}, fails: nsupdate, check: '[ "$(dig @127.0.0.1 +short old.example.test)" = 10.0.0.1 ]'}
  - {<<: *bind, args: {name: '@', zone: example.test, ttl: 30, rdtype: MX, data: 10 ns}}
  - {<<: *bind, args: {name: note, zone: example.test, ttl: 30, rdtype: TXT, data: '"v=spf1  -all"'}}
ddns.absent:
  - {<<: *bind, args: {name: old, zone: example.test}, fails: nsupdate}

# The database is real. Without the kernel's module there is no switch to wait for.
.switch: &switch
  needs: [ovsdb-server]
  files: {/usr/local/sbin/ovs-vsctl: "#!/bin/sh\nexec /usr/bin/ovs-vsctl --no-wait \"$@\"\n"}
  setup: |
    mkdir -p /run/openvswitch
    ovsdb-tool create /srv/switch.db
    ovsdb-server --detach --remote=punix:/run/openvswitch/db.sock /srv/switch.db >/dev/null 2>&1
    ovs-vsctl init -- add-br br0 -- add-port br0 old
openvswitch_bridge.present:
  - {<<: *switch, args: {name: br1, parent: br0, vlan: 7}, fails: ovs-vsctl add-br}
openvswitch_bridge.absent:
  - {<<: *switch, args: {name: br0}, fails: ovs-vsctl del-br}
openvswitch_port.present:
  - {<<: *switch, args: {name: far, bridge: br0, tunnel_type: vxlan, id: 5, remote: 10.0.0.1, dst_port: 4790}, fails: ovs-vsctl add-port}
  - {<<: *switch, args: {name: old, bridge: br0, tunnel_type: vlan, id: 5, internal: true}}
openvswitch_port.absent:
  - {<<: *switch, args: {name: old}, fails: ovs-vsctl del-port}

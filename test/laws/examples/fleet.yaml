schedule.present:
  - args: {name: nightly, function: test.ping, cron: '0 3 * * *'}
    check: grep -q nightly /etc/salt/minion.d/_schedule.conf
  - args: {name: nightly, function: test.ping, hours: 2}
    files: &schedule
      /etc/salt/minion.d/_schedule.conf: |
        schedule:
          nightly: {function: test.ping, hours: 1}
          paused: {function: test.ping, hours: 1, enabled: false}
schedule.absent:
  - args: {name: nightly}
    files: *schedule
    check: grep -q paused /etc/salt/minion.d/_schedule.conf
schedule.enabled:
  - args: {name: paused}
    files: *schedule
schedule.disabled:
  - args: {name: nightly}
    files: *schedule

beacon.present:
  - args: {name: memusage, percent: 90%, save: true}
    check: grep -q 90% /etc/salt/minion.d/beacons.conf
beacon.absent:
  - args: {name: memusage, save: true}
    files: &beacons
      /etc/salt/minion.d/beacons.conf: |
        beacons:
          memusage: [{percent: 90%}]
          swapusage: [{percent: 90%}, {enabled: false}]
beacon.enabled:
  - args: {name: swapusage, save: true}
    files: *beacons
beacon.disabled:
  - args: {name: memusage, save: true}
    files: *beacons

event.send:
  - args: {name: shop/opened, data: {by: us}}
    kind: repeats
event.fire_master:
  - args: {name: shop/opened}
    kind: repeats
event.wait:
  - args: {name: shop/opened}
    watch: true
    kind: repeats

salt.state:
  - args: {name: here, tgt: '*', sls: marker}
    files:
      /srv/salt/marker.sls: '/opt/marker: {file.managed: [{contents: here}]}'
    check: test -s /opt/marker
salt.function:
  - args: {name: file.touch, tgt: web1, arg: [/opt/marker]}
    setup: fleet_up web1
    ignore: &daemons [/var/minions, /var/log, /var/cache/salt, /var/run/salt, /run/salt]
    check: test -e /opt/marker
    kind: repeats
salt.runner:
  - args: {name: salt.cmd, arg: [file.touch, /opt/marker]}
    setup: &master master_up; eventually 20 test -S /var/run/salt/master/master.sock
    ignore: *daemons
    check: test -e /opt/marker
    kind: repeats
salt.wheel:
  - args: {name: key.gen_accept, id_: web1}
    setup: *master
    ignore: *daemons
    check: test -s /etc/salt/pki/master/minions/web1
    kind: repeats
salt.parallel_runners:
  - args: {name: both, runners: {one: [name: salt.cmd, arg: [file.touch, /opt/one]], two: [name: salt.cmd, arg: [file.touch, /opt/two]]}}
    setup: *master
    ignore: *daemons
    check: test -e /opt/one -a -e /opt/two
    kind: repeats
salt.wait_for_event:
  - args: {name: shop/ready, id_list: [web1], timeout: 30}
    setup: |
      master_up
      daemon_up sender bash -c 'while sleep 0.2; do salt-run event.send shop/ready "{id: web1}"; done'
    ignore: *daemons
    kind: repeats

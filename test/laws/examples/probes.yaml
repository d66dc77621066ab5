disk.status:
  - {args: {name: /, maximum: 100%}, kind: inspects}
status.loadavg:
  - {args: {name: 1-min, maximum: 10000}, kind: inspects}
status.process:
  - {args: {name: bash}, kind: inspects}
tls.valid_certificate:
  - {args: {name: /etc/pki/tls/certs/localhost.crt, weeks: 50}, setup: salt-call --local tls.create_self_signed_cert, kind: inspects}
loop.until:
  - {args: {name: test.echo, m_args: [up], condition: "m_ret.upper() == 'UP'"}, kind: probes}
loop.until_no_eval:
  - {args: {name: test.echo, args: [up], expected: up}, kind: probes}
process.absent:
  - args: {name: sleep 4242}
    setup: setsid -f sleep 4242 >/dev/null 2>&1; eventually 20 pgrep -f 'sleep 4242'
    predicts: A dry run only counts the processes.
sysfs.present:
  - {args: {name: /srv/enabled, value: never}, files: {/srv/enabled: "[always] never\n"}}

saltutil.sync_all: &sync
  - {args: {name: plug-ins}, kind: probes}
saltutil.sync_beacons: *sync
saltutil.sync_grains: *sync
saltutil.sync_modules: *sync
saltutil.sync_pillar: *sync
saltutil.sync_returners: *sync
saltutil.sync_sdb: *sync
saltutil.sync_states: *sync
saltutil.sync_utils: *sync
saltutil.sync_clouds: *sync
saltutil.sync_engines: *sync
saltutil.sync_executors: *sync
saltutil.sync_log_handlers: *sync
saltutil.sync_matchers: *sync
saltutil.sync_output: *sync
saltutil.sync_outputters: *sync
saltutil.sync_proxymodules: *sync
saltutil.sync_renderers: *sync
saltutil.sync_serializers: *sync
saltutil.sync_thorium: *sync
saltutil.sync_tops: *sync
saltutil.sync_wrapper: *sync

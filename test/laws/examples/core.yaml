.script: &script
  /srv/salt/stamp.sh: "#!/bin/sh\ntouch /etc/stamp\n"

cmd.run:
  - args: {name: touch /etc/stamp, creates: /etc/stamp}
    fails: touch
    predicts: a dry run shows the command, and a real run its output
  - args:
      name: touch /etc/stamp; echo changed=yes
      unless: test -e /etc/stamp
      stateful: [test_name: echo changed=yes]
cmd.script:
  - args: {name: 'salt://stamp.sh', creates: /etc/stamp}
    files: *script
    fails: touch
cmd.wait:
  - &wait
    args: {name: touch /etc/stamp}
    watch: true
    kind: repeats
    predicts: a dry run shows the command, and a real run its output
    check: test -e /etc/stamp
  - {args: {name: touch /etc/stamp}, kind: inspects}
cmd.watch: [*wait]
cmd.wait_script:
  - {args: {name: 'salt://stamp.sh'}, files: *script, watch: true, kind: repeats, check: test -e /etc/stamp}

module.run:
  - {args: {cmd.run_all: [touch /etc/stamp], creates: /etc/stamp}, fails: touch}
  - {args: {name: cmd.run_all, cmd: touch /etc/stamp}, kind: repeats, fails: touch}
module.wait:
  - &module-wait {args: {cmd.run: [touch /etc/stamp]}, watch: true, kind: repeats, check: test -e /etc/stamp}
module.watch: [*module-wait]

test.nop: [{kind: inspects}]
test.succeed_without_changes: [{kind: inspects}]
test.succeed_with_changes: [{kind: repeats, watch: true}]
test.fail_without_changes: [{kind: fails}]
test.fail_with_changes: [{kind: fails}]
test.configurable_test_state: [{kind: repeats}]
test.show_notification: [{args: {text: hello}, kind: inspects}]
test.check_pillar: [{args: {present: absent}, kind: fails}]

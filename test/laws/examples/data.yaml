environ.setenv:
  # A variable lasts for one job, so each run sets it anew.
  - args: {name: STAGE, value: test}
    kind: repeats

grains.exists:
  - args: {name: os}
    kind: inspects

grains.present:
  - args: {name: 'site:rack', value: 12}
    predicts: the dry run names the grain under "new", and the real run gives its value
    check: grep -q 'rack. 12' /etc/salt/grains

grains.absent:
  - args: {name: retired, destructive: true}
    files: {/etc/salt/grains: 'retired: true'}
    check: '! grep -q retired /etc/salt/grains'

grains.list_present:
  - args: {name: roles, value: db}
    files: {/etc/salt/grains: 'roles: [web]'}

grains.list_absent:
  - args: {name: roles, value: db}
    files: {/etc/salt/grains: 'roles: [db, web, db]'}

grains.append:
  - args: {name: roles, value: db, convert: true}
    files: {/etc/salt/grains: 'roles: web'}

cloud.profile:
  - &machine
    args: {name: web1, profile: small}
    needs: [vsphere-sim]
    setup: vsphere_up
    observe: machines
    check: machines | grep web1
    predicts: A dry run predicts no changes.
    ignore: [/var/log/fleet]

cloud.present:
  - <<: *machine
    args: {name: web1, cloud_provider: lab, clonefrom: DC0_H0_VM0, cluster: DC0_C0, deploy: false}

cloud.absent:
  - <<: *machine
    args: {name: web1}
    setup: vsphere_up; salt-cloud -p small web1 >/dev/null
    check: test -z "$(machines)"

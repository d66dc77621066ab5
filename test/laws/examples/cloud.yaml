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

.volume: &volume
  args: {name: data}
  needs: [moto_server]
  observe: call cloud.volume_list lab | jq -c 'map_values(.status)'
  predicts: A dry run predicts no changes.
  ignore: [/var/log/fleet]

cloud.volume_present:
  - {<<: *volume, args: {name: data, zone: us-east-1a, size: 5}, setup: moto_up}
cloud.volume_absent:
  - {<<: *volume, setup: moto_up; call state.single cloud.volume_present data zone=us-east-1a size=5}
cloud.volume_attached:
  - <<: *volume
    args: {name: data, server_name: web1, device: /dev/sdg}
    setup: moto_up; salt-cloud -p small web1; call state.single cloud.volume_present data zone=us-east-1a size=5
cloud.volume_detached:
  - <<: *volume
    setup: |
      moto_up; salt-cloud -p small web1; call state.single cloud.volume_present data zone=us-east-1a size=5
      call state.single cloud.volume_attached data server_name=web1 device=/dev/sdg

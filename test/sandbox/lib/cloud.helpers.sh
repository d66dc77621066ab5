# Shell functions for the cloud cases.

# vsphere_up: a simulated vCenter, the provider "lab" for it, and the profile "small".
vsphere_up() {
  mkdir -p /etc/salt/cloud.providers.d /etc/salt/cloud.profiles.d
  touch /etc/salt/master /etc/salt/cloud
  cat >/etc/salt/cloud.providers.d/lab.conf <<CONFIG
lab:
  driver: vmware
  url: 127.0.0.1
  port: 8989
  verify_ssl: False
  user: admin
  password: correct-horse
CONFIG
  cat >/etc/salt/cloud.profiles.d/lab.conf <<CONFIG
small:
  provider: lab
  clonefrom: DC0_H0_VM0
  datacenter: DC0
  cluster: DC0_C0
  num_cpus: 2
  memory: 1GB
  deploy: False
  power_on: False
CONFIG
  daemon_up vsphere vsphere-sim
  eventually 30 grep -q ready /var/log/fleet/vsphere.log
}

# machines: one line for each machine that the simulator did not start with.
machines() {
  salt-cloud --out=json -Q | jq -r '.lab.vmware | to_entries | sort_by(.key)[] | select(.key | startswith("DC0_") | not)
    | "\(.key): \(.value.size_dict.cpu) CPU, \(.value.size_dict.memory), \(.value.state)"'
}

export AWS_EC2_METADATA_DISABLED=true

# moto_up: a simulated EC2 on 127.0.0.1:5000, the provider "lab" for it, and the profile "small".
moto_up() {
  mkdir -p /etc/salt/cloud.providers.d /etc/salt/cloud.profiles.d
  echo 'lab: {driver: ec2, endpoint: "http://127.0.0.1:5000", id: AKIAEXAMPLE, key: correct-horse}' >/etc/salt/cloud.providers.d/lab.conf
  echo 'small: {provider: lab, image: ami-12c6146b, size: t3.micro, deploy: False}' >/etc/salt/cloud.profiles.d/lab.conf
  PATH=/opt/brine-ci/bin:$PATH daemon_up moto moto_server -H 127.0.0.1 -p 5000
  patiently 120 listening 5000
}

# proxy_up URL: passes requests from 127.0.0.1:8900 on to URL, until `fault` says otherwise. It makes EC2's pages small.
proxy_up() {
  : >/tmp/fault
  daemon_up proxy /usr/bin/python3 /.case/lib/faulty_proxy.py "$1"
  eventually 20 listening 8900
}

# fault KIND COUNT TEXT: the next COUNT requests that hold TEXT are answered "busy", or never ("stall").
fault() { echo "$@" >/tmp/fault; }

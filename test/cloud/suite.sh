# What holds for every $driver. Each has the profile "small", and four functions: up, and then
# throttle, stall and refuse, which make its provider misbehave.

provider=/etc/salt/cloud.providers.d/lab.conf

vmware_up() {
  vsphere_up
  proxy_up https://127.0.0.1:8989
  sed -i 's/port: 8989/port: 8900\n  protocol: http/' $provider
}
vmware_throttle() { fault busy 2 CloneVM_Task; }
vmware_stall() { fault stall 1 CloneVM_Task; echo 'request_timeout: 3' >/etc/salt/cloud; }
vmware_refuse() { sed -i s/correct-horse/wrong-horse/ $provider; }

ec2_up() {
  moto_up
  proxy_up http://127.0.0.1:5000
  sed -i s/5000/8900/ $provider
}
ec2_throttle() { fault busy 1 RunInstances; }
ec2_stall() { fault stall 1 RunInstances; printf '%s\n' 'request_timeout: 3' 'request_attempts: 1' >/etc/salt/cloud; }
ec2_refuse() { curl -s --noproxy '*' -H 'Content-Type: text/plain' -d 0 http://127.0.0.1:5000/moto-api/reset-auth >/dev/null; }

saltify_up() {
  mkdir -p /etc/ssh/fleet /etc/salt/cloud.{providers,profiles}.d
  printf '%s\n' 'PasswordAuthentication yes' 'PermitRootLogin yes' 'MaxStartups 1' >/etc/ssh/fleet/first
  echo root:correct-horse | chpasswd
  echo 'lab: {driver: saltify, password: correct-horse, ssh_port: 2222}' >$provider
  echo 'small: {provider: lab, ssh_host: 127.0.0.1, minion: {master: 127.0.0.1}}' >/etc/salt/cloud.profiles.d/lab.conf
  sshd_up
}
saltify_throttle() { (exec 3<>/dev/tcp/127.0.0.1/2222; sleep 1) & sleep 0.2; } # it takes sshd's one place for a login
saltify_stall() { kill -STOP "${FLEET_PIDS[sshd]}"; echo 'ssh_connect_timeout: 1' >/etc/salt/cloud; }
saltify_refuse() { kill -CONT "${FLEET_PIDS[sshd]}"; sed -i s/correct-horse/wrong-horse/ $provider; }

cloud() {
  salt-cloud -l debug --out=json "$@" </dev/null >/tmp/out 2>/tmp/err
  local status=$?
  cat /tmp/out /tmp/err >>/tmp/all
  echo $status
}
names() { salt-cloud --out=json -Q | jq -c '[.lab[]? | keys[] | select(test("^web[0-9]$"))]'; }
keys() { salt-key --out=json -L | jq -c .minions; }

"${driver}_up"
master_up
daemon_up events salt-run state.event

echo "dry run: $(cloud -p small web1 test=True) $(names) $(keys)"
echo "create: $(cloud -p small web1) $(names) $(keys)"
echo "again: $(cloud -p small web1) $(says "web1 already exists under lab:$driver" </tmp/out)"
echo "show: $(cloud -y -a show_instance web1) $(jq '.lab[].web1 | length > 0' /tmp/out)"
echo "unknown action: $(cloud -y -a fly web1) $(says 'does not support' </tmp/err)"
echo "unanswered question: $(cloud -d web1) $(names) $(keys)"
echo "dry destroy: $(cloud -y -d web1 test=True) $(names) $(keys)"
[ -e /etc/salt/pki/master/minions/web1 ] || cp /etc/salt/pki/master/{master.pub,minions/web1}
echo "destroy: $(cloud -y -d web1) $(names) $(keys)"

"${driver}_throttle"
echo "throttled: $(cloud -p small web2) $(names)"
cloud -y -d web2 >/dev/null
"${driver}_stall"
echo "timeout: $(cloud -p small web3) $(says 'timed out' </tmp/err)"
: >/etc/salt/cloud
"${driver}_refuse"
echo "refused: $(cloud -p small web4) $(says 'web4 was not' </tmp/err)"
echo "keys: $(keys)"
cat /tmp/all /var/log/salt/cloud /var/log/fleet/{events,master}.log | hides correct-horse wrong-horse
cat /tmp/all >&2

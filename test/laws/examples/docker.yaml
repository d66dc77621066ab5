.engine: &engine
  needs: [python3]
  setup: |
    /srv/engine.py </dev/null >/dev/null 2>&1 &
    for _ in {1..120}; do [ -S /srv/engine.sock ] && break; sleep 0.25; done
  files:
    /etc/salt/minion.d/docker.conf: "docker.url: unix:///srv/engine.sock\n"
    /srv/engine.py: |
      #!/usr/bin/env python3
      """A mock of the Engine API. It logs each request that changes something."""
      import http.server, json, socketserver, urllib.parse, uuid

      def container(name, running, body):
          return {"Id": uuid.uuid4().hex, "Name": "/" + name, "Image": "sha256:1", "State": {"Running": running},
                  "Config": body, "HostConfig": body.get("HostConfig", {})}

      store = {
          "images": [{"Id": "sha256:1", "Name": "app:1"}],
          "containers": [container("busy", True, {}), container("idle", False, {})],
      }

      def answer(method, query, body, kind, name, verb=""):
          things = store[kind]
          if name == "json":
              return things
          if verb == "wait":
              return {"StatusCode": 0}
          if name == "create":
              if kind == "containers":
                  body = container(query.get("name", "unnamed"), False, body)
              things.append({"Id": "sha256:2", "Name": query.get("fromImage"), **body})
              return things[-1]
          found = next((t for t in things if name in (t["Id"], t["Name"].lstrip("/"))), None)
          if found and method == "DELETE":
              things.remove(found)
              return [{"Untagged": name}]
          if verb in ("start", "stop"):
              found["State"]["Running"] = verb == "start"
          if verb == "rename":
              found["Name"] = "/" + query["name"]
          return found

      class Handler(http.server.BaseHTTPRequestHandler):
          def serve(self):
              if self.command != "GET":
                  with open("/srv/requests", "a") as log:
                      print(self.command, self.path, file=log)
              url = urllib.parse.urlsplit(self.path)
              body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
              result = answer(self.command, dict(urllib.parse.parse_qsl(url.query)), body, *url.path.split("/")[1:])
              self.send_response_only(200 if result else 404)
              self.end_headers()
              self.wfile.write(json.dumps(result or {"message": "no such thing"}).encode())
          do_GET = do_POST = do_DELETE = serve

      socketserver.UnixStreamServer("/srv/engine.sock", Handler).serve_forever()

# Podman serves the real API, but cannot start a container without control groups, which the sandbox lacks.
.podman: &podman
  needs: [podman, curl, jq]
  ignore: [/tmp/containers, /run/, /var/lib/containers, /var/lib/cni, /var/tmp, /etc/containers/networks, /etc/cni, /root/.local]
  observe: >
    curl -s --unix-socket /srv/engine.sock 'http://podman/{containers/json?all=1,images/json,networks,volumes}' |
    jq -r '.. | objects | .Id // .Name // empty' | sort
  files:
    /etc/salt/minion.d/docker.conf: "docker.url: unix:///srv/engine.sock\n"
    /etc/containers/storage.conf: |
      [storage]
      driver = "vfs"
      runroot = "/run/containers"
      graphroot = "/tmp/containers"
    /etc/containers/containers.conf: |
      [containers]
      cgroups = "disabled"
      log_driver = "k8s-file"
      [engine]
      cgroup_manager = "cgroupfs"
      events_logger = "none"
  setup: |
    tar -c /etc/hosts | podman import -q -c CMD=serve -c ENV=EDITION=1 - app:1
    podman save -q -o /srv/app.tar app:1
    podman network create --subnet 10.7.0.0/24 old
    podman volume create old
    podman create --name idle --network old app:1
    podman system service -t 0 unix:///srv/engine.sock </dev/null >/dev/null 2>&1 &
    for _ in {1..120}; do [ -S /srv/engine.sock ] && break; sleep 0.25; done
docker_image.present:
  - {<<: *engine, args: {name: app, tag: 2}}
  - {<<: *podman, args: {name: copy, tag: 2, load: /srv/app.tar}, check: 'podman image exists copy:2'}
docker_image.absent:
  - {<<: *engine, args: {name: 'app:1'}}
  - {<<: *engine, args: {name: 'app:1'}, watch: true}
docker_network.present:
  - <<: *podman
    args: {name: old, internal: true, labels: [tier=2], subnet: 10.8.0.0/24}
    predicts: Containers are listed as they are connected again.
    check: podman network inspect old | grep 10.8.0.0; podman inspect idle | grep '"old"'
docker_network.absent:
  - {<<: *podman, args: {name: old}, check: podman container exists idle}
docker_volume.present:
  - {<<: *podman, args: {name: data}, check: podman volume exists data}
docker_volume.absent:
  - {<<: *podman, args: {name: old}}
docker_container.run:
  - {<<: *engine, args: {name: once, image: 'app:1', auto_remove: true}, kind: repeats, check: grep DELETE /srv/requests}
docker_container.running:
  - <<: *podman
    args:
      name: idle
      image: 'app:1'
      start: false
      command: "serve 'a b'"
      environment: [MODE: live, EMPTY: '']
      labels: [flag]
      binds: ['/srv:/data:ro']
      port_bindings: ['127.0.0.1:8080-8081:80-81', 53/udp]
      networks: [old: [aliases: [web]]]
      restart_policy: 'on-failure:3'
      extra_hosts: ['db:10.0.0.1']
      dns: 10.0.0.2
      cap_add: [NET_ADMIN]
      hostname: web
      user: 33
      tty: true
      shm_size: 32m
    predicts: The ids are known only once the container is replaced.
    check: podman inspect idle | grep MODE=live
  - {<<: *engine, args: {name: web, image: 'app:1', command: "serve 'a b'", port_bindings: ['8080:80'], restart_policy: 'on-failure:3'}}
  - {<<: *engine, args: {name: idle, image: 'app:1'}}
  - <<: *engine
    args: {name: busy, image: 'app:1', environment: {MODE: live}}
    predicts: The ids are known only once the container is replaced.
    check: grep rename /srv/requests
  - {<<: *engine, args: {name: busy, image: 'app:1', watch_action: SIGHUP}, watch: true, kind: repeats, check: grep SIGHUP /srv/requests}
docker_container.stopped:
  - {<<: *engine, args: {name: busy, shutdown_timeout: 5}, check: grep 't=5' /srv/requests}
docker_container.absent:
  - {<<: *engine, args: {name: idle}}

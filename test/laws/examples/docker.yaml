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
          "networks": [{"Id": "n1", "Name": "old", "Containers": {"c1": {"Name": "busy"}}}],
          "containers": [container("busy", True, {}), container("idle", False, {})],
      }

      def answer(method, query, body, kind, name, verb=""):
          things = store[kind]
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
docker_image.present:
  - {<<: *engine, args: {name: app, tag: 2}}
docker_image.absent:
  - {<<: *engine, args: {name: 'app:1'}}
docker_network.present:
  - {<<: *engine, args: {name: back, internal: true, labels: [tier=2]}}
docker_network.absent:
  - {<<: *engine, args: {name: old}, check: grep disconnect /srv/requests}
docker_container.running:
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

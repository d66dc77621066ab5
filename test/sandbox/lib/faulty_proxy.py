"""A proxy on loopback that is busy or silent when /tmp/fault says so. See cloud.helpers.sh."""

import http.client
import http.server
import ssl
import sys
import time
import urllib.parse
from pathlib import Path

UPSTREAM = urllib.parse.urlparse(sys.argv[1])
FAULT = Path("/tmp/fault")
BUSY = b"<Response><Errors><Error><Code>RequestLimitExceeded</Code><Message>Slow down.</Message></Error></Errors></Response>"


def take_fault(body: bytes) -> str:
    kind, count, text = FAULT.read_text().split() or ["", "0", ""]
    if count == "0" or text.encode() not in body:
        return ""
    FAULT.write_text(f"{kind} {int(count) - 1} {text}")
    return kind


def connect() -> http.client.HTTPConnection:
    if UPSTREAM.scheme == "http":
        return http.client.HTTPConnection(UPSTREAM.netloc)
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # the simulator signs its own certificate
    return http.client.HTTPSConnection(UPSTREAM.netloc, context=context)


class Proxy(http.server.BaseHTTPRequestHandler):
    def answer(self, status: int, cookie: str, body: bytes) -> None:
        self.send_response(status)
        if cookie:
            self.send_header("Set-Cookie", cookie.replace("; Secure", ""))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).replace(b"MaxResults=500", b"MaxResults=005")
        fault = take_fault(body)
        if fault == "stall":
            time.sleep(60)
        elif fault == "busy":
            self.answer(503, "", BUSY)
        else:
            upstream = connect()
            upstream.request("POST", self.path, body, dict(self.headers))
            response = upstream.getresponse()
            self.answer(response.status, response.getheader("Set-Cookie", ""), response.read())


http.server.ThreadingHTTPServer(("127.0.0.1", 8900), Proxy).serve_forever()

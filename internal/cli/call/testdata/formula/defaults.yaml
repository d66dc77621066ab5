default:
  mode: '0640'
  timeout: 30
Debian:
  timeout: 60

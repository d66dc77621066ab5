.authority: &authority
  setup: openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -passout pass:secret -subj /CN=CA -keyout /srv/ca.key -out /srv/ca.crt
  predicts: The file's own result, which has the same ID, has those of file.managed.
  needs: [openssl]

x509.private_key_managed:
  - {<<: *authority, args: {name: /srv/new.key, bits: 2048, passphrase: other}, check: 'openssl pkey -in /srv/new.key -passin pass:other -noout'}
x509.certificate_managed:
  - <<: *authority
    args:
      name: /srv/www.crt
      public_key: /srv/ca.crt
      signing_private_key: /srv/ca.key
      signing_private_key_passphrase: secret
      signing_cert: /srv/ca.crt
      append_certs: /srv/ca.crt
      subject: CN=www,O=Müller\, Inc.
      subjectAltName: DNS:www, IP:127.0.0.1
      extendedKeyUsage: [serverAuth]
      subjectKeyIdentifier: hash
      authorityKeyIdentifier: keyid,issuer:always
      crlDistributionPoints: URI:http://ca/crl
      authorityInfoAccess: OCSP;URI:http://ca/ocsp
    check: |
      openssl verify -CAfile /srv/ca.crt -purpose sslserver -verify_ip 127.0.0.1 /srv/www.crt
      salt-call --local x509.read_certificate /srv/www.crt | grep dirName:CN=CA
x509.csr_managed:
  - <<: *authority
    args: {name: /srv/www.csr, private_key: /srv/ca.key, private_key_passphrase: secret, CN: www, subjectAltName: ['DNS:www'], encoding: der}
    check: openssl req -inform der -in /srv/www.csr -verify -text -noout | grep DNS:www
x509.crl_managed:
  - <<: *authority
    args:
      name: /srv/ca.crl
      signing_private_key: /srv/ca.key
      signing_private_key_passphrase: secret
      signing_cert: /srv/ca.crt
      revoked: [{serial_number: '0A:BC', reason: keyCompromise}, {old: [certificate: /srv/ca.crt]}]
    check: openssl crl -in /srv/ca.crl -CAfile /srv/ca.crt -text -noout | grep 'Key Compromise'
x509.pem_managed:
  - {<<: *authority, args: {name: /srv/copy.crt, text: /srv/ca.crt}, check: cmp /srv/ca.crt /srv/copy.crt}

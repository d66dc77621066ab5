module github.com/brine-cm/brine

go 1.26.0

require (
	github.com/dlclark/regexp2/v2 v2.15.0
	github.com/google/go-cmp v0.7.0
	github.com/jlaffaye/ftp v0.2.4
	github.com/klauspost/compress v1.21.0
	github.com/spf13/pflag v1.1.0
	github.com/tinylib/msgp v1.6.5
	github.com/ulikunitz/xz v0.5.18
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)

require github.com/philhofer/fwd v1.2.0 // indirect

require (
	github.com/ProtonMail/go-crypto v1.5.2
	github.com/cloudflare/circl v1.6.3 // indirect
	golang.org/x/crypto v0.41.0 // indirect
)

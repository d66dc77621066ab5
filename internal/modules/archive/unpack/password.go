package unpack

import (
	"archive/zip"
	"compress/bzip2"
	"compress/flate"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// ErrNeedsPassword is the error of reading an encrypted member without a password.
var ErrNeedsPassword = errors.New("it is password-protected, but no password was given")

var errWrongPassword = errors.New("the password is wrong")

// Bits of an entry's flags, and the method number, as in PKWARE's APPNOTE.
const (
	flagEncrypted  = 1 << 0
	flagDescriptor = 1 << 3
	methodBzip2    = 12
)

// openEntry adds to archive/zip what Python's zipfile has: bzip2, and the traditional cipher.
func openEntry(entry *zip.File, password string) (io.ReadCloser, error) {
	encrypted := entry.Flags&flagEncrypted != 0
	if !encrypted && entry.Method != methodBzip2 {
		return entry.Open()
	}
	raw, err := entry.OpenRaw()
	if err == nil && encrypted {
		raw, err = decrypt(entry, raw, password)
	}
	if err != nil {
		return nil, err
	}
	switch entry.Method {
	case zip.Store:
	case zip.Deflate:
		raw = flate.NewReader(raw)
	case methodBzip2:
		raw = bzip2.NewReader(raw)
	default:
		return nil, fmt.Errorf("%s is packed by method %d, which is not supported", entry.Name, entry.Method)
	}
	return io.NopCloser(&checkedReader{stream: raw, want: entry.CRC32}), nil
}

func decrypt(entry *zip.File, raw io.Reader, password string) (io.Reader, error) {
	if password == "" {
		return nil, ErrNeedsPassword
	}
	plain := &cipherReader{stream: raw, keys: [3]uint32{0x12345678, 0x23456789, 0x34567890}}
	for _, char := range []byte(password) {
		plain.mix(char)
	}
	var header [12]byte
	if _, err := io.ReadFull(plain, header[:]); err != nil {
		return nil, err
	}
	check := byte(entry.CRC32 >> 24)
	if entry.Flags&flagDescriptor != 0 {
		check = byte(entry.ModifiedTime >> 8) // The cipher checks this raw field.
	}
	if header[len(header)-1] != check {
		return nil, errWrongPassword
	}
	return plain, nil
}

// cipherReader undoes the traditional cipher of zip files.
type cipherReader struct {
	stream io.Reader
	keys   [3]uint32
}

func (c *cipherReader) mix(plain byte) {
	step := func(crc uint32, next byte) uint32 { return crc32.IEEETable[byte(crc)^next] ^ crc>>8 }
	c.keys[0] = step(c.keys[0], plain)
	c.keys[1] = (c.keys[1]+c.keys[0]&0xff)*134775813 + 1
	c.keys[2] = step(c.keys[2], byte(c.keys[1]>>24))
}

func (c *cipherReader) Read(buffer []byte) (int, error) {
	n, err := c.stream.Read(buffer)
	for i := range buffer[:n] {
		key := c.keys[2] | 2
		buffer[i] ^= byte(key * (key ^ 1) >> 8)
		c.mix(buffer[i])
	}
	return n, err
}

// checkedReader fails at the end of a stream whose CRC is wrong.
type checkedReader struct {
	stream    io.Reader
	sum, want uint32
}

func (c *checkedReader) Read(buffer []byte) (int, error) {
	n, err := c.stream.Read(buffer)
	if c.sum = crc32.Update(c.sum, crc32.IEEETable, buffer[:n]); errors.Is(err, io.EOF) && c.sum != c.want {
		err = zip.ErrChecksum
	}
	return n, err
}

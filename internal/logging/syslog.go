package logging

import (
	"fmt"
	"log/syslog"
	"net/url"
	"path"
	"slices"
	"strings"
)

var facilities = []string{
	"KERN", "USER", "MAIL", "DAEMON", "AUTH", "SYSLOG", "LPR", "NEWS", "UUCP", "CRON", "AUTHPRIV", "FTP", "", "", "", "",
	"LOCAL0", "LOCAL1", "LOCAL2", "LOCAL3", "LOCAL4", "LOCAL5", "LOCAL6", "LOCAL7",
}

// sendToSyslog serves a log_file such as file:///dev/log or udp://host:514/LOG_DAEMON.
func sendToSyslog(address string, line []byte) error {
	target, err := url.Parse(address)
	if err != nil {
		return err
	}
	facility, socket := syslog.LOG_USER, target.Path
	if name, ok := strings.CutPrefix(path.Base(socket), "LOG_"); ok {
		number := slices.Index(facilities, name)
		if number < 0 {
			return fmt.Errorf("LOG_%s is not a syslog facility", name)
		}
		facility, socket = syslog.Priority(number<<3), path.Dir(socket)
	}
	network, peer := target.Scheme, target.Host
	if network == "file" {
		network, peer = "unixgram", socket
	} else if target.Port() == "" {
		peer += ":514"
	}
	writer, err := syslog.Dial(network, peer, facility|syslog.LOG_NOTICE, "")
	if err != nil {
		return err
	}
	defer writer.Close()
	_, err = writer.Write(line)
	return err
}

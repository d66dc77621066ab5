package logging

import (
	"fmt"
	"io"
	"log/slog"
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

// Facility reads the name of one of syslog's, such as LOG_DAEMON or DAEMON.
func Facility(name string) (syslog.Priority, error) {
	number := slices.Index(facilities, strings.TrimPrefix(name, "LOG_"))
	if number < 0 || facilities[number] == "" {
		return 0, fmt.Errorf("%s is not a syslog facility, such as LOG_USER", name)
	}
	return syslog.Priority(number) * syslog.LOG_USER, nil
}

// sendToSyslog serves a log_file such as file:///dev/log or udp://host:514/LOG_DAEMON.
func sendToSyslog(address string, level slog.Level, line string) error {
	target, err := url.Parse(address)
	if err != nil {
		return err
	}
	facility, socket := syslog.LOG_USER, target.Path
	if name := path.Base(socket); strings.HasPrefix(name, "LOG_") {
		if facility, err = Facility(name); err != nil {
			return err
		}
		socket = path.Dir(socket)
	}
	network, peer := target.Scheme, target.Host
	if network == "file" {
		network, peer = "unixgram", socket
	} else if target.Port() == "" {
		peer += ":514"
	}
	writer, err := syslog.Dial(network, peer, facility|severityOf(level), "")
	if err != nil {
		return err
	}
	defer writer.Close()
	_, err = io.WriteString(writer, line)
	return err
}

func severityOf(level slog.Level) syslog.Priority {
	switch {
	case level >= LevelCritical:
		return syslog.LOG_CRIT
	case level >= slog.LevelError:
		return syslog.LOG_ERR
	case level >= slog.LevelWarn:
		return syslog.LOG_WARNING
	case level >= slog.LevelInfo:
		return syslog.LOG_INFO
	}
	return syslog.LOG_DEBUG
}

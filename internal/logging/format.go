package logging

import (
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/secret"
)

// placeholder matches a field of Python's logging formats, such as "%(levelname)-8s".
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\((\w+)\)([-0-9.]*)[sdf]`) })

func (s sink) line(record slog.Record) string {
	return placeholder().ReplaceAllStringFunc(s.format, func(field string) string {
		parts := placeholder().FindStringSubmatch(field)
		width, _, _ := strings.Cut(parts[2], ".")
		return fmt.Sprintf("%"+width+"v", s.field(parts[1], record))
	})
}

func (s sink) field(name string, record slog.Record) any {
	switch name {
	case "message", "colormsg":
		return secret.Mask(message(record))
	case "levelname":
		return levelName(record.Level)
	case "bracketlevel", "colorlevel":
		return fmt.Sprintf("[%-8s]", levelName(record.Level))
	case "asctime":
		layout := strings.NewReplacer("%Y", "2006", "%m", "01", "%d", "02", "%H", "15", "%M", "04", "%S", "05", "%b", "Jan", "%z", "-0700", "%Z", "MST")
		return record.Time.Format(layout.Replace(s.dateFormat))
	case "msecs":
		return record.Time.Nanosecond() / 1e6
	case "name":
		return "brine"
	case "process":
		return os.Getpid()
	case "lineno":
		return 0
	}
	return ""
}

func message(record slog.Record) string {
	var text strings.Builder
	text.WriteString(record.Message)
	record.Attrs(func(attr slog.Attr) bool {
		fmt.Fprintf(&text, " %s=%s", attr.Key, attr.Value.Resolve())
		return true
	})
	return text.String()
}

func levelName(level slog.Level) string {
	switch {
	case level > slog.LevelError:
		return "CRITICAL"
	case level == slog.LevelWarn:
		return "WARNING"
	case level < slog.LevelDebug:
		return "TRACE"
	}
	return level.String()
}

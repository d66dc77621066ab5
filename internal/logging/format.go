package logging

import (
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/secret"
)

// placeholder matches "%%", or a field of Python's logging formats, such as "%(levelname)-8s".
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%%|%\((\w+)\)([-0-9.]*)[sdf]`) })

func (s sink) line(record slog.Record) string {
	return placeholder().ReplaceAllStringFunc(s.format, func(field string) string {
		if field == "%%" {
			return "%"
		}
		parts := placeholder().FindStringSubmatch(field)
		name, size := parts[1], parts[2]
		content := s.field(name, record)
		if _, isText := content.(string); !isText { // only text is cut to a length
			size, _, _ = strings.Cut(size, ".")
		}
		return fmt.Sprintf("%"+size+"v", content)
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
		return pytext.Strftime(record.Time, s.dateFormat, true)
	case "msecs":
		return record.Time.Nanosecond() / int(time.Millisecond)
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

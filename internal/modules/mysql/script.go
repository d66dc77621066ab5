package mysql

import (
	"cmp"
	"strings"
)

// splitStatements cuts a script at its delimiters, as the mysql client does.
// It drops comments, except the /*! kind that the server runs.
func splitStatements(script string) []string {
	var statements []string
	var current strings.Builder
	flush := func() {
		if text := strings.TrimSpace(current.String()); text != "" {
			statements = append(statements, text)
		}
		current.Reset()
	}
	const directive = "DELIMITER "
	delimiter, rest := ";", strings.TrimPrefix(script, "\ufeff")
	for rest != "" {
		if current.Len() == 0 {
			rest = strings.TrimLeft(rest, " \t\r\n")
		}
		switch {
		case rest == "":
		case current.Len() == 0 && len(rest) > len(directive) && strings.EqualFold(rest[:len(directive)], directive):
			var line string
			line, rest, _ = strings.Cut(rest[len(directive):], "\n")
			delimiter = cmp.Or(strings.TrimSpace(line), delimiter)
		case strings.HasPrefix(rest, delimiter):
			flush()
			rest = rest[len(delimiter):]
		case commentLength(rest) > 0:
			rest = rest[commentLength(rest):]
			if current.Len() > 0 {
				current.WriteByte(' ')
			}
		default:
			n := tokenLength(rest)
			current.WriteString(rest[:n])
			rest = rest[n:]
		}
	}
	flush()
	return statements
}

// commentLength returns the length of the comment that text begins with, or 0.
func commentLength(text string) int {
	var end string
	switch {
	case text[0] == '#', strings.HasPrefix(text, "--") && (len(text) == 2 || text[2] <= ' '):
		end = "\n"
	case strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "/*!") && !strings.HasPrefix(text, "/*M!"):
		end = "*/"
	default:
		return 0
	}
	_, after, _ := strings.Cut(text, end)
	return len(text) - len(after)
}

// tokenLength returns the length of the quoted text that text begins with, or 1.
func tokenLength(text string) int {
	quote := text[0]
	if quote != '\'' && quote != '"' && quote != '`' {
		return 1
	}
	for i := 1; i < len(text); i++ {
		if text[i] == quote {
			return i + 1
		} else if text[i] == '\\' && quote != '`' {
			i++
		}
	}
	return len(text)
}

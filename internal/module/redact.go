package module

import (
	"regexp"
	"strings"
	"sync"
)

// A lone user name is a secret only on the web, where it may be a token.
var credentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(https?://)[^/\s]+@|(://)[^/\s:]*:[^/\s]*@`)
})

// RedactURLs hides the credentials of every URL in a text.
func RedactURLs(text string) string {
	if !strings.Contains(text, "@") || !strings.Contains(text, "://") {
		return text
	}
	return credentials().ReplaceAllString(text, "$1$2"+redacted+"@")
}

package match

// Name reports whether name is the pattern, or matches it as a glob or as a whole regular expression.
// Lists of users, ids and environments in the configuration are read so.
func Name(pattern, name string) bool {
	return pattern == name || Glob(pattern, name) || Whole(pattern, name)
}

// Whole reports whether a regular expression matches all of text.
func Whole(pattern, text string) bool { return Start(`(?:`+pattern+`)\Z`, text) }

// Start reports whether a regular expression matches at the start of text. A malformed one matches nothing.
func Start(pattern, text string) bool {
	matches, err := matchRegexp(pattern, text)
	return matches && err == nil
}

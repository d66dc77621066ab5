package yaml

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// reservedTag marks the words that are valid only as keys.
const reservedTag = "!!value"

// implicitTag tells the type of unquoted text by the rules of YAML 1.1, apart from dates.
func implicitTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON",
		"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return "!!bool"
	case "<<", "=":
		return reservedTag
	case ".nan", ".NaN", ".NAN":
		return "!!float"
	}
	if c := text[0]; isDigit(c) || c == '-' || c == '+' || c == '.' {
		if isInt(text) {
			return "!!int"
		}
		if isFloat(text) {
			return "!!float"
		}
	}
	return "!!str"
}

const decimalDigits = "0123456789_"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsWithDigit(text string) bool { return text != "" && isDigit(text[0]) }

// consistsOf reports whether text has one or more characters, all from set.
func consistsOf(text, set string) bool { return text != "" && strings.TrimLeft(text, set) == "" }

func cutSign(text string) (unsigned string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func isInt(text string) bool {
	text, _ = cutSign(text)
	switch {
	case strings.HasPrefix(text, "0b"):
		return consistsOf(text[2:], "01_")
	case strings.HasPrefix(text, "0x"):
		return consistsOf(text[2:], decimalDigits+"abcdefABCDEF")
	case strings.HasPrefix(text, "0"):
		return consistsOf(text, "01234567_")
	}
	return isWholePart(text)
}

// isWholePart accepts decimal digits, and after them any places in base sixty, as in 1:30:00.
func isWholePart(text string) bool {
	head, places, hasPlaces := strings.Cut(text, ":")
	if !startsWithDigit(head) || !consistsOf(head, decimalDigits) {
		return false
	}
	for hasPlaces {
		var place string
		place, places, hasPlaces = strings.Cut(places, ":")
		if !consistsOf(place, "0123456789") || len(place) > 2 || len(place) == 2 && place[0] > '5' {
			return false
		}
	}
	return true
}

func isFloat(text string) bool {
	unsigned, _ := cutSign(text)
	if unsigned == ".inf" || unsigned == ".Inf" || unsigned == ".INF" {
		return true
	}
	whole, fraction, hasPoint := strings.Cut(unsigned, ".")
	if startsAtPoint := text[0] == '.' && startsWithDigit(fraction); !hasPoint || !startsAtPoint && !isWholePart(whole) {
		return false
	}
	exponent := strings.TrimLeft(fraction, decimalDigits)
	if exponent == "" {
		return true
	}
	return len(exponent) > 2 && consistsOf(exponent[:1], "eE") && consistsOf(exponent[1:2], "+-") &&
		consistsOf(exponent[2:], "0123456789") && !strings.Contains(whole, ":")
}

func parseBool(text string) value.Value {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return value.True
	case "false", "no", "off":
		return value.False
	}
	return nil
}

// withoutLeadingZeros keeps a file mode such as 0644 from being read as octal.
func withoutLeadingZeros(text string) string {
	for len(text) > 1 && text[0] == '0' && text[1] != 'b' && text[1] != 'x' {
		text = text[1:]
	}
	return text
}

// maxIntLength is Python's own bound: conversion takes time quadratic in the length.
const maxIntLength = 4300

// parseInt returns nil for text that is no integer.
func parseInt(text string) value.Value {
	text, negative := cutSign(strings.ReplaceAll(text, "_", ""))
	if !startsWithDigit(text) || len(text) > maxIntLength {
		return nil
	}
	// With base 0, Go knows the same prefixes as YAML: 0b, 0x and 0.
	if small, err := strconv.ParseInt(text, 0, 64); err == nil && !negative {
		return value.Int(small)
	}
	total, base := new(big.Int), 0
	for place := range strings.SplitSeq(text, ":") {
		n, ok := new(big.Int).SetString(place, base)
		if !ok {
			return nil
		}
		total.Add(total.Mul(total, big.NewInt(60)), n)
		base = 10
	}
	if negative {
		total.Neg(total)
	}
	return value.FromBig(total)
}

// parseFloat returns nil for text that is no number.
func parseFloat(text string) value.Value {
	text, negative := cutSign(strings.ToLower(strings.ReplaceAll(text, "_", "")))
	if text == ".inf" || text == ".nan" {
		text = text[1:]
	}
	places := strings.Split(text, ":")
	total := 0.0
	for power := range places {
		n, err := strconv.ParseFloat(places[len(places)-1-power], 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil
		}
		total += float64(n * math.Pow(60, float64(power)))
	}
	if negative {
		total = -total
	}
	return value.Float(total)
}

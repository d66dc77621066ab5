package postgres

import "testing"

func TestQuoting(t *testing.T) {
	if got := identifier(`a"b`) + literal(`it's \`); got != `"a""b"E'it''s \\'` {
		t.Errorf("got %s", got)
	}
}

func TestPasswordsMatchOnlyTheirOwnVerifiers(t *testing.T) {
	for _, h := range []hashing{md5Hashing, scramHashing} {
		stored, err := h.verifier("ann", "md5-like 'text'")
		if err != nil || !isVerifier(stored) {
			t.Fatalf("got %q, %v", stored, err)
		}
		if !h.matches("ann", "md5-like 'text'", stored) || !anyHashing.matches("ann", "md5-like 'text'", stored) || !h.matches("ann", stored, stored) {
			t.Errorf("%s does not match", stored)
		}
		if h.matches("ann", "other", stored) || (1-h).matches("ann", "md5-like 'text'", stored) {
			t.Errorf("%s matches too much", stored)
		}
	}
}

package pyrand

// The parameters of MT19937, by Matsumoto and Nishimura.
const (
	degree = 624
	middle = 397
)

// twister is the Mersenne Twister.
type twister struct {
	state [degree]uint32
	index int
}

func newTwister(key []uint32) *twister {
	t := &twister{}
	state := &t.state
	spread := func(at int) uint32 { return state[at-1] ^ state[at-1]>>30 }
	state[0] = 19650218
	for i := 1; i < degree; i++ {
		state[i] = 1812433253*spread(i) + uint32(i)
	}
	at := 1
	advance := func() {
		at++
		if at == degree {
			state[0], at = state[degree-1], 1
		}
	}
	for round := range max(degree, len(key)) {
		word := round % len(key)
		state[at] = (state[at] ^ spread(at)*1664525) + key[word] + uint32(word)
		advance()
	}
	for range degree - 1 {
		state[at] = (state[at] ^ spread(at)*1566083941) - uint32(at)
		advance()
	}
	state[0] = 1 << 31
	return t
}

func (t *twister) next() uint32 {
	at := t.index
	t.index = (at + 1) % degree
	joined := t.state[at]&(1<<31) | t.state[t.index]&(1<<31-1)
	t.state[at] = t.state[(at+middle)%degree] ^ joined>>1 ^ joined&1*0x9908b0df
	word := t.state[at]
	word ^= word >> 11
	word ^= word << 7 & 0x9d2c5680
	word ^= word << 15 & 0xefc60000
	return word ^ word>>18
}

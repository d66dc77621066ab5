package runlock

import (
	"context"
	"testing"
)

func TestRunsAreServedInOrder(t *testing.T) {
	dir := t.TempDir()
	var tickets []*Ticket
	for i, name := range []string{"first", "second", "third"} {
		ticket, err := Take(dir, Run{Function: name})
		if err != nil || len(ticket.Ahead) != i {
			t.Fatalf("%s: %+v, %v", name, ticket, err)
		}
		tickets = append(tickets, ticket)
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	tickets[0].Release()
	if second, third := tickets[1].Wait(impatient), tickets[2].Wait(impatient); second != nil || third == nil {
		t.Errorf("the second got %v, and the third %v", second, third)
	}
	tickets[1].Release()
	if runs, err := Running(dir); err != nil || len(runs) != 1 || runs[0].Function != "third" {
		t.Errorf("running: %v, %v", runs, err)
	}
	tickets[2].Release()
}

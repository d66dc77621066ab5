package syntax

// Walk calls visit for node and, if visit returns true, walks each of its
// children in the order in which they are evaluated.
func Walk(node Node, visit func(Node) bool) {
	if node == nil || !visit(node) {
		return
	}
	w := walker(visit)
	if expr, ok := node.(Expr); ok {
		w.insideExpr(expr)
	} else {
		w.insideStmt(node)
	}
}

// WalkAll walks each statement of body.
func WalkAll(body []Stmt, visit func(Node) bool) {
	for _, stmt := range body {
		Walk(stmt, visit)
	}
}

type walker func(Node) bool

func (w walker) each(exprs ...Expr) {
	for _, expr := range exprs {
		Walk(expr, w)
	}
}

func (w walker) bindings(bindings []Binding) {
	for _, binding := range bindings {
		Walk(binding.Value, w)
	}
}

func (w walker) call(subject Expr, args Args) {
	w.each(subject)
	w.each(args.Positional...)
	w.bindings(args.Keywords)
	w.each(args.Star, args.StarStar)
}

func (w walker) insideExpr(expr Expr) {
	switch n := expr.(type) {
	case *Tuple:
		w.each(n.Items...)
	case *List:
		w.each(n.Items...)
	case *Dict:
		w.each(n.Items...)
	case *Concat:
		w.each(n.Items...)
	case *Compare:
		w.each(n.Items...)
	case *Cond:
		w.each(n.Test, n.Then, n.Else)
	case *Unary:
		w.each(n.Operand)
	case *Binary:
		w.each(n.Left, n.Right)
	case *Attr:
		w.each(n.Object)
	case *Item:
		w.each(n.Object, n.Key)
	case *Slice:
		w.each(n.Object, n.Low, n.High, n.Step)
	case *Call:
		w.call(n.Func, n.Args)
	case *Filter:
		w.call(n.Input, n.Args)
	case *Test:
		w.call(n.Input, n.Args)
	}
}

func (w walker) insideStmt(stmt Node) {
	switch n := stmt.(type) {
	case *Print:
		w.each(n.Value)
	case *Do:
		w.each(n.Value)
	case *If:
		for i, test := range n.Tests {
			w.each(test)
			WalkAll(n.Bodies[i], w)
		}
		WalkAll(n.Else, w)
	case *For:
		w.each(n.Items, n.Target, n.Filter)
		WalkAll(n.Body, w)
		WalkAll(n.Else, w)
	case *Assign:
		w.each(n.Value, n.Target)
	case *Capture:
		WalkAll(n.Body, w)
		w.each(n.Filter, n.Target)
	case *With:
		w.each(n.Values...)
		w.each(n.Targets...)
		WalkAll(n.Body, w)
	case *Autoescape:
		w.each(n.Enabled)
		WalkAll(n.Body, w)
	case *Macro:
		w.bindings(n.Params)
		WalkAll(n.Body, w)
	case *CallBlock:
		w.each(n.Call)
		Walk(n.Caller, w)
	case *Block:
		WalkAll(n.Body, w)
	case *Extends:
		w.each(n.Template)
	case *Include:
		w.each(n.Template)
	case *Import:
		w.each(n.Template)
	}
}

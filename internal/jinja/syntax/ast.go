package syntax

import "github.com/brine-cm/brine/internal/value"

// Node is a part of a template's tree.
type Node interface{ Extent() Range }

// Expr is a node that has a value.
type Expr interface {
	Node
	expr()
}

// Stmt is a node that acts: text, a printed expression or a tag.
type Stmt interface {
	Node
	stmt()
}

// Expressions.
type (
	// Const is a literal.
	Const struct {
		Range
		Value value.Value
	}
	// Name is a variable.
	Name struct {
		Range
		Name string
	}
	// Tuple is (a, b), as a value or as the target of an assignment.
	Tuple struct {
		Range
		Items []Expr
	}
	// List is [a, b].
	List struct {
		Range
		Items []Expr
	}
	// Dict is {key: value}. Items holds keys and values in turn.
	Dict struct {
		Range
		Items []Expr
	}
	// Cond is "Then if Test else Else". Else may be nil.
	Cond struct {
		Range
		Test, Then, Else Expr
	}
	// Unary is "not x", "-x" or "+x".
	Unary struct {
		Range
		Op      string
		Operand Expr
	}
	// Binary is arithmetic, "and" or "or".
	Binary struct {
		Range
		Op          string
		Left, Right Expr
	}
	// Concat is a ~ b ~ c.
	Concat struct {
		Range
		Items []Expr
	}
	// Compare is a chain of comparisons. Ops[i] stands between Items[i] and Items[i+1].
	Compare struct {
		Range
		Items []Expr
		Ops   []string
	}
	// Attr is Object.Name.
	Attr struct {
		Range
		Object Expr
		Name   string
	}
	// Item is Object[Key].
	Item struct {
		Range
		Object, Key Expr
	}
	// Slice is Object[Low:High:Step]. Any bound may be nil.
	Slice struct {
		Range
		Object, Low, High, Step Expr
	}
	// Call is Func(Args).
	Call struct {
		Range
		Func Expr
		Args Args
	}
	// Filter is Input|Name(Args). A nil Input stands for the text of the enclosing block.
	Filter struct {
		Range
		Input Expr
		Name  string
		Args  Args
	}
	// Test is "Input is Name(Args)".
	Test struct {
		Range
		Input Expr
		Name  string
		Args  Args
	}
)

// Args are the arguments of a call, a filter or a test.
type Args struct {
	Positional []Expr
	Keywords   []Binding
	Star       Expr // *list, or nil
	StarStar   Expr // **dict, or nil
}

// IsEmpty reports whether there are no arguments of any kind.
func (a Args) IsEmpty() bool {
	return len(a.Positional)+len(a.Keywords) == 0 && a.Star == nil && a.StarStar == nil
}

// Binding is a name with an expression: a keyword argument, or a parameter and
// its default, which may be nil.
type Binding struct {
	Name  string
	Value Expr
}

// Statements.
type (
	// Text is what stands between tags.
	Text struct {
		Range
		Text string
	}
	// Print is {{ Value }}.
	Print struct {
		Range
		Value Expr
	}
	// Do evaluates Value and drops the result.
	Do struct {
		Range
		Value Expr
	}
	// If runs the first of Bodies whose entry in Tests holds, or Else.
	If struct {
		Range
		Tests  []Expr
		Bodies [][]Stmt
		Else   []Stmt
	}
	// For is a loop. Filter, its "if" clause, may be nil.
	For struct {
		Range
		Target, Items, Filter Expr
		Body, Else            []Stmt
		Recursive             bool
	}
	// Jump is "break" or "continue".
	Jump struct {
		Range
		Break bool
	}
	// Assign is "set Target = Value". A target is a Name, a Tuple of targets, or
	// an Attr of a namespace.
	Assign struct {
		Range
		Target, Value Expr
	}
	// Capture renders Body and passes the text through Filter, if there is one.
	// It assigns the result to Target, or prints it if Target is nil.
	Capture struct {
		Range
		Target Expr
		Filter Expr
		Body   []Stmt
	}
	// With runs Body in a scope of its own, with Targets set to Values.
	With struct {
		Range
		Targets, Values []Expr
		Body            []Stmt
	}
	// Autoescape switches HTML escaping on or off for Body.
	Autoescape struct {
		Range
		Enabled Expr
		Body    []Stmt
	}
	// Macro defines a macro.
	Macro struct {
		Range
		Name   string
		Params []Binding
		Body   []Stmt
	}
	// CallBlock prints Call, to which it passes Caller.
	CallBlock struct {
		Range
		Call   *Call
		Caller *Macro
	}
	// Block is a part that a child template may replace.
	Block struct {
		Range
		Name             string
		Body             []Stmt
		Scoped, Required bool
	}
	// Extends names the parent template.
	Extends struct {
		Range
		Template Expr
	}
	// Include renders another template in place.
	Include struct {
		Range
		Template                   Expr
		WithContext, IgnoreMissing bool
	}
	// Import binds a template's module to Target or, if that is empty, some of its Names.
	Import struct {
		Range
		Template    Expr
		Target      string
		Names       []Alias
		WithContext bool
	}
)

// Alias is one "Name as As" of a from-import.
type Alias struct{ Name, As string }

func (*Const) expr()   {}
func (*Name) expr()    {}
func (*Tuple) expr()   {}
func (*List) expr()    {}
func (*Dict) expr()    {}
func (*Cond) expr()    {}
func (*Unary) expr()   {}
func (*Binary) expr()  {}
func (*Concat) expr()  {}
func (*Compare) expr() {}
func (*Attr) expr()    {}
func (*Item) expr()    {}
func (*Slice) expr()   {}
func (*Call) expr()    {}
func (*Filter) expr()  {}
func (*Test) expr()    {}

func (*Text) stmt()       {}
func (*Print) stmt()      {}
func (*Do) stmt()         {}
func (*If) stmt()         {}
func (*For) stmt()        {}
func (*Jump) stmt()       {}
func (*Assign) stmt()     {}
func (*Capture) stmt()    {}
func (*With) stmt()       {}
func (*Autoescape) stmt() {}
func (*Macro) stmt()      {}
func (*CallBlock) stmt()  {}
func (*Block) stmt()      {}
func (*Extends) stmt()    {}
func (*Include) stmt()    {}
func (*Import) stmt()     {}

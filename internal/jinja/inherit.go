package jinja

import (
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// block is a compiled block. Its first slots are "self" and "super".
type block struct {
	*function
	required bool
}

const (
	selfSlot = iota
	superSlot
)

// placedBlock is one template's version of a block.
type placedBlock struct {
	*block
	file *loaded
}

// addBlocks files the blocks of t behind those of the templates that extend it.
func (n *names) addBlocks(t *loaded) {
	if n.blocks == nil && len(t.blocks) > 0 {
		n.blocks = map[string][]placedBlock{}
	}
	for name, code := range t.blocks {
		n.blocks[name] = append(n.blocks[name], placedBlock{code, t})
	}
}

// topLevel compiles the body of a template, and then the rendering of its parent.
func (c *compiler) topLevel(body []syntax.Stmt) *function {
	root := &function{enclosing: true}
	defer c.enter(newScope(nil, root))()
	c.scope.topLevel = true
	c.scope.muted = holds(body, func(*syntax.Extends) bool { return true })
	usesSelf := c.usesSpecial(body, "self")
	if usesSelf {
		c.scope.declare("self", false)
	}
	run := c.scopeBody(body)
	root.body = func(f *frame) error {
		if usesSelf {
			f.slots[selfSlot] = templateRef{f.run, f.names}
		}
		if err := run(f); err != nil || f.parent == nil {
			return err
		}
		if err := f.runFunction(f.parent.root, f.newFrame(f.parent.root, nil, f.names, f.parent)); err != nil {
			return f.place(f.extendedAt).via(err, "extended from")
		}
		return nil
	}
	return root
}

// unlessExtended drops output that a template with a parent writes outside its blocks.
func (c *compiler) unlessExtended(write statement) statement {
	if !c.scope.muted {
		return write
	}
	return func(f *frame) error {
		if f.parent != nil {
			return nil
		}
		return write(f)
	}
}

func (c *compiler) extends(n *syntax.Extends) statement {
	at := c.site(n)
	if !c.scope.topLevel {
		c.fail(c.place(n).errorf("'extends' must be at the top level of a template"))
	}
	return evaluateThen(c.expression(n.Template), func(f *frame, name value.Value) (err error) {
		if f.parent != nil {
			return f.place(at).errorf("the template already extends another")
		}
		if f.parent, err = f.load(name); err != nil {
			return f.place(at).via(err, "extended from")
		}
		f.extendedAt = at
		f.names.addBlocks(f.parent)
		return nil
	})
}

func (c *compiler) blockTag(n *syntax.Block) statement {
	at := c.site(n)
	if c.template.blocks[n.Name] != nil {
		c.fail(c.place(n).errorf("block '%s' is defined twice", n.Name))
	}
	c.scope.function.impure = true
	c.defineBlock(n)
	visible := func(f *frame) *names { return f.names }
	if n.Scoped {
		snapshot := c.snapshot(false)
		visible = func(f *frame) *names {
			derived := snapshot(f)
			derived.blocks = f.names.blocks
			return derived
		}
	}
	render := func(f *frame) error {
		if f.names.blocks[n.Name][0].required {
			return f.place(at).errorf("required block '%s' is not filled in", n.Name)
		}
		if err := (blockRef{templateRef{f.run, visible(f)}, n.Name, 0}).write(); err != nil {
			return f.place(at).via(err, "in the block at")
		}
		return nil
	}
	if c.scope.topLevel {
		return c.unlessExtended(render)
	}
	return render
}

// defineBlock compiles the body of a block, which sees none of the scopes around it.
func (c *compiler) defineBlock(n *syntax.Block) {
	code := &block{&function{}, n.Required}
	c.template.blocks[n.Name] = code
	defer c.enter(newScope(nil, code.function))()
	c.scope.declare("self", false)
	c.scope.declare("super", false)
	escaping := c.escaping
	c.escaping = false
	code.body = c.scopeBody(n.Body)
	c.escaping = escaping
}

// templateRef is the variable "self", whose attributes are the blocks.
type templateRef struct {
	run   *run
	names *names
}

func (templateRef) TypeName() string { return "TemplateReference" }

func (t templateRef) Attr(name string) value.Value {
	if len(t.names.blocks[name]) == 0 {
		return nil
	}
	return blockRef{t, name, 0}
}

// blockRef is a block as a value. level counts from the last template that defines it.
type blockRef struct {
	owner templateRef
	name  string
	level int
}

func (blockRef) TypeName() string { return "BlockReference" }

func (b blockRef) Attr(name string) value.Value {
	switch {
	case name == "name":
		return value.Str(b.name)
	case name != "super":
		return nil
	case b.level+1 >= len(b.owner.names.blocks[b.name]):
		return b.owner.run.Undefined(fmt.Sprintf("there is no parent block called '%s'", b.name))
	}
	return blockRef{b.owner, b.name, b.level + 1}
}

func (b blockRef) Call(_ *object.State, args object.Args) (value.Value, error) {
	if len(args.Positional)+len(args.Keywords) > 0 {
		return nil, errors.New("a block takes no arguments")
	}
	text, err := b.owner.run.capture(b.write)
	return b.owner.run.captured(text), err
}

func (b blockRef) write() error {
	version := b.owner.names.blocks[b.name][b.level]
	f := b.owner.run.newFrame(version.function, nil, b.owner.names, version.file)
	f.slots[selfSlot], f.slots[superSlot] = b.owner, b.Attr("super")
	return f.runFunction(version.function, f)
}

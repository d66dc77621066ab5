package manage

import "context"

// Origin returns the content's text if that is in memory, or else the path of the file that has it.
func (c *Content) Origin(ctx context.Context) (text, path string, err error) {
	if c.locate != nil {
		path, err = c.locate(ctx)
	}
	return c.text, path, err
}

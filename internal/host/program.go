package host

import (
	"os"
	"syscall"
)

// TempProgram is [Reader.TempFile] for a file that is to be run, perhaps by another user.
func (r *Reader) TempProgram(dir, suffix, text string, attrs Attributes) (path string, remove func(), err error) {
	// A child that another goroutine forks while the file is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := os.CreateTemp(dir, "brine-*"+suffix)
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) }
	// By descriptor, since the folder's owner could swap the path for a link.
	_, err = file.WriteString(text)
	if err == nil && attrs.Owner != nil {
		err = file.Chown(attrs.Owner.UID, attrs.Owner.GID)
	}
	if err == nil && attrs.Mode != nil {
		err = file.Chmod(os.FileMode(*attrs.Mode))
	}
	if err = closeKeeping(err, file); err != nil {
		remove()
		return "", nil, err
	}
	return file.Name(), remove, nil
}

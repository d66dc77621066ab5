package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/jlaffaye/ftp"

	"github.com/brine-cm/brine/internal/module"
)

func requestFTP(ctx context.Context, env *module.Env, address *url.URL) (reply, error) {
	user, password := "anonymous", "anonymous@"
	if address.User != nil {
		user = address.User.Username()
		password, _ = address.User.Password()
	}
	if strings.ContainsAny(user+password+address.Path, "\r\n") {
		return reply{}, errors.New("an FTP address cannot hold a line break")
	}
	deadline := time.Now().Add(seconds(env.Config, "http_request_timeout", time.Hour))
	dial := func(network, server string) (net.Conn, error) {
		connection, err := (&net.Dialer{Timeout: connectTimeout(env.Config)}).DialContext(ctx, network, server)
		if err != nil {
			return nil, err
		}
		return connection, connection.SetDeadline(deadline)
	}
	session, err := ftp.Dial(net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "21")), ftp.DialWithDialFunc(dial))
	if err != nil {
		return reply{}, err
	}
	var transfer *ftp.Response
	if err = session.Login(user, password); err == nil {
		transfer, err = session.Retr(strings.TrimLeft(address.Path, "/"))
	}
	if err != nil {
		_ = session.Quit()
		return reply{}, err
	}
	return reply{body: ftpBody{transfer, session}}, nil
}

// ftpBody is a file on its way from an FTP server.
type ftpBody struct {
	transfer *ftp.Response
	session  *ftp.ServerConn
}

// Read checks the server's last word, since the data alone cannot show that it was cut short.
func (b ftpBody) Read(buffer []byte) (int, error) {
	n, err := b.transfer.Read(buffer)
	if errors.Is(err, io.EOF) {
		err = cmp.Or(b.transfer.Close(), err)
	}
	return n, err
}

func (b ftpBody) Close() error { return errors.Join(b.transfer.Close(), b.session.Quit()) }

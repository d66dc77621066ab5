package api

import (
	"net/http"
	"os"
)

// pageRoutes are those for browsers: the dashboard, and the operator's own files.
func (s *server) pageRoutes() []route {
	app := s.settings.Text("app_path")
	routes := []route{{http.MethodGet, app, open, s.serveApp}, {http.MethodGet, app + "/{rest...}", open, s.serveApp}}
	if s.settings.Bool("static") {
		routes = append(routes, route{http.MethodGet, s.settings.Text("static_path") + "/{file...}", open, s.serveStatic})
	}
	if s.settings.Bool("favicon") {
		routes = append(routes, route{http.MethodGet, "/favicon.ico", open, func(x *exchange) error { return x.sendFile(os.Open(s.settings.Text("favicon"))) }})
	}
	if s.hasDashboard() {
		routes = append(routes, s.dashboardRoutes()...)
	}
	return routes
}

func (s *server) serveApp(x *exchange) error {
	if s.settings.Bool("app") || !s.hasDashboard() {
		return x.sendFile(os.Open(s.settings.Text("app")))
	}
	x.status = http.StatusFound
	http.Redirect(x.w, x.request, s.settings.Text("root_prefix")+"/ui/", x.status)
	return nil
}

func (s *server) serveStatic(x *exchange) error {
	return x.sendFile(os.OpenInRoot(s.settings.Text("static"), x.request.PathValue("file")))
}

// sendFile sends a file of the operator's, which chooses its own content security policy.
func (x *exchange) sendFile(file *os.File, err error) error {
	var about os.FileInfo
	if err == nil {
		defer file.Close()
		about, err = file.Stat()
	}
	if err != nil || !about.Mode().IsRegular() {
		return refuse(http.StatusNotFound, "There is no such file")
	}
	x.w.Header().Del("Content-Security-Policy")
	x.w.Header().Set("Cache-Control", "no-cache")
	http.ServeContent(x.w, x.request, about.Name(), about.ModTime(), file)
	return nil
}

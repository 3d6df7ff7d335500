package chattest

import (
	"io"
	"net/http"
	"path"
	"strings"
)

type mattermostFile struct {
	id, user, name string
	created        int64
	content        []byte
	post           *mattermostPost
	asked          bool
}

func (f *mattermostFile) mimeType() string {
	if path.Ext(f.name) == ".diff" {
		return "text/x-patch; charset=utf-8"
	}
	return http.DetectContentType(f.content)
}

func (f *mattermostFile) json() object {
	o := object{
		"id": f.id, "user_id": f.user, "channel_id": "", "create_at": f.created, "update_at": f.created, "delete_at": 0,
		"name": f.name, "extension": strings.TrimPrefix(path.Ext(f.name), "."), "size": len(f.content),
		"mime_type": f.mimeType(), "mini_preview": nil, "remote_id": "",
	}
	if f.post != nil {
		o["post_id"] = f.post.id
	}
	return o
}

func (m *Mattermost) upload(user string, r *http.Request) (int, any) {
	f := &mattermostFile{id: mattermostID(), user: user, name: r.URL.Query().Get("filename"), created: m.tick()}
	body := r.Body
	var clientIDs []string
	if part, header, err := r.FormFile("files"); err == nil {
		defer part.Close()
		body, f.name, clientIDs = part, header.Filename, []string{}
	}
	var err error
	if f.content, err = io.ReadAll(body); err != nil || f.name == "" {
		return mattermostInvalid("files")
	}
	if !m.channel(r.FormValue("channel_id")).has(user) {
		return mattermostForbidden()
	}
	if m.noUploads {
		return mattermostError(http.StatusNotImplemented, "api.file.attachments.disabled.app_error", "File attachments have been disabled on this server.")
	}
	m.files[f.id] = f
	return http.StatusCreated, object{"file_infos": []object{f.json()}, "client_ids": clientIDs}
}

func (m *Mattermost) getFile(user string, r *http.Request) (int, any) {
	f := m.files[r.PathValue("id")]
	switch {
	case f == nil:
		return mattermostError(http.StatusNotFound, "app.file_info.get.app_error", "Unable to get the file info.")
	case f.user != user && (f.post == nil || !f.post.channel.has(user)):
		return mattermostForbidden()
	case m.LateFiles && !f.asked:
		f.asked = true
		return mattermostForbidden()
	}
	return http.StatusOK, f
}

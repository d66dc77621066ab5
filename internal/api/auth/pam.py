"""Checks a password and its account with PAM.

Reads a service, a name and a password, parted by NULs. Writes JSON: the user's groups, or a refusal.
"""

import ctypes
import ctypes.util
import grp
import json
import os
import pwd
import sys

PROMPT_ECHO_OFF = 1
BUFFER_ERROR = 5
DISALLOW_NULL_AUTHTOK = 1


class Message(ctypes.Structure):
    _fields_ = [("style", ctypes.c_int), ("text", ctypes.c_char_p)]


class Response(ctypes.Structure):
    _fields_ = [("text", ctypes.c_void_p), ("code", ctypes.c_int)]


Converse = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.POINTER(Message)), ctypes.POINTER(ctypes.c_void_p), ctypes.c_void_p
)


class Conversation(ctypes.Structure):
    _fields_ = [("converse", Converse), ("data", ctypes.c_void_p)]


def conversation_with(password):
    """PAM frees the responses, so they come from C's allocator."""
    libc = ctypes.CDLL(None)
    libc.calloc.argtypes = [ctypes.c_size_t, ctypes.c_size_t]
    libc.calloc.restype = libc.strdup.restype = ctypes.c_void_p

    def converse(count, messages, out, _):
        out[0] = libc.calloc(count, ctypes.sizeof(Response))
        if not out[0]:
            return BUFFER_ERROR
        responses = ctypes.cast(out[0], ctypes.POINTER(Response))
        for i in range(count):
            if messages[i].contents.style == PROMPT_ECHO_OFF:
                responses[i].text = libc.strdup(password)
        return 0

    return Conversation(Converse(converse), None)


def refusal_of(service, name, password):
    pam = ctypes.CDLL(ctypes.util.find_library("pam") or "libpam.so.0")
    pam.pam_strerror.restype = ctypes.c_char_p
    handle, conversation = ctypes.c_void_p(), conversation_with(password)
    status = pam.pam_start(service, name, ctypes.byref(conversation), ctypes.byref(handle))
    if status:
        return "PAM did not start"
    status = pam.pam_authenticate(handle, DISALLOW_NULL_AUTHTOK) or pam.pam_acct_mgmt(handle, DISALLOW_NULL_AUTHTOK)
    refusal = status and (pam.pam_strerror(handle, status) or b"refused").decode(errors="replace")
    pam.pam_end(handle, status)
    return refusal


def groups_of(name):
    try:
        ids = os.getgrouplist(name, pwd.getpwnam(name).pw_gid)
    except KeyError:  # PAM may know users that the system does not
        return
    for gid in ids:
        try:
            yield grp.getgrgid(gid).gr_name
        except KeyError:
            continue


def main():
    service, name, password = sys.stdin.buffer.read().split(b"\0")
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)  # a PAM module may print
        refusal = refusal_of(service, name, password)
        json.dump({"refusal": refusal} if refusal else {"groups": list(groups_of(os.fsdecode(name)))}, answer)


main()

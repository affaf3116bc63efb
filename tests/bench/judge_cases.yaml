# Real changes for judge_accuracy.py. The conditions and the labels are model-labelled.
#
# A change is "COMMIT PATH:LINE", and the place is that of the finding in the commit's parent.
# `fix` ends the condition. Each of `others` changes the same function, and leaves it true.
# `rule` marks the findings for which `suggest` is tried; they were chosen before any rule was drafted.

click:
  - condition: >-
      If writing the text raises, the temporary file is still open when it is unlinked, which fails on Windows
      and hides the first error.
    fix: 1f9cd54f68 src/click/_termui_impl.py:641
    others: ["a2ac5839f2 src/click/_termui_impl.py:633", "051bb0f30b src/click/_termui_impl.py:609"]
  - condition: >-
      An optional argument whose type already gives a bracketed metavar, such as a Choice, is shown as [[a|b]]
      in the usage line.
    fix: 762c97eef7 src/click/core.py:3577
    others: ["4ece17a107 src/click/core.py:3068"]
  - condition: >-
      Echoing empty bytes with a newline turns the message into text, so writing to a binary stream raises a
      TypeError.
    fix: 4d3db84b25 src/click/utils.py:297
    others: ["d1a80aa95c src/click/utils.py:285", "afc86c748c src/click/utils.py:282"]
  - condition: >-
      A default of any type is compared with the empty string, so help crashes for a default whose __eq__
      raises when given a str.
    fix: d340b0c120 src/click/core.py:3113
    others: ["b64ea07128 src/click/core.py:2887", "f2ae679984 src/click/core.py:2885"]
  - condition: >-
      Fish passes the partial word with its quotes and escapes, and it is used as it is, so a quoted or
      escaped word matches no completion.
    fix: 701b313160 src/click/shell_completion.py:407
  - condition: >-
      The prompt always ends in a space, even when the caller asks for an empty prompt_suffix.
    fix: 812b8000f7 src/click/termui.py:144
    others: ["905b1bfd6e src/click/termui.py:143"]
  - condition: >-
      An option with show_envvar but no environment variable gets "(env var: 'None')" in its error messages.
    fix: 1b0e19f505 src/click/core.py:2680
  - condition: >-
      The metavar lists every choice even for an option that has show_choices=False.
    fix: 1a4d8c1bb1 src/click/types.py:262
  - condition: >-
      On Windows the stream wrapper is not told what the caller chose for color, so color=True is lost when
      output is redirected.
    fix: afc86c748c src/click/utils.py:314
    others: ["ecb99836a4 src/click/utils.py:309"]
  - condition: >-
      For an on/off flag, help names the declared default and ignores a value that comes from the context's
      default_map.
    fix: bf1e8be90c src/click/core.py:2803
    others: ["61f8101f4e src/click/core.py:2803", "144f3701b2 src/click/core.py:2707"]
  - condition: >-
      An option whose default is the empty string shows no default in its help, even with show_default.
    fix: 61f8101f4e src/click/core.py:2808
    others: ["144f3701b2 src/click/core.py:2712", "280827938a src/click/core.py:2731"]
  - condition: >-
      A path with a newline in it goes raw into the "is a directory" error, which then spans several lines.
    fix: 3f91d2154e src/click/types.py:895
    others: ["43c2e7f331 src/click/types.py:879", "92cebe902a src/click/types.py:878"]
  - condition: >-
      re.ASCII lands in the count parameter of re.sub, so non-ASCII letters survive in the name of the shell
      function.
    fix: af2da1ef9b src/click/shell_completion.py:233
    others: ["0103c95706 src/click/shell_completion.py:209"]
    rule: true
  - condition: >-
      Help text that is empty once it is cut at the form feed still writes a blank paragraph.
    fix: 589ca314ae src/click/core.py:1368
  - condition: >-
      A file that cannot be read is reported to the user as not executable.
    fix: 92cebe902a src/click/types.py:887
    others: ["08ecfd0e7c src/click/types.py:880"]
  - condition: >-
      The descriptor from mkstemp leaks on every platform but Windows.
    fix: e892389f54 src/click/_termui_impl.py:441
  - condition: >-
      An option whose default is an empty list shows "[default: ]" with nothing after the colon.
    fix: 8967b81b69 src/click/core.py:2751
    others: ["c159967b47 src/click/core.py:2751", "985ca1651b src/click/core.py:2724"]
  - condition: >-
      An option of type BOOL that takes a value is marked as a boolean flag, although it is no flag.
    fix: ee56925bc4 src/click/core.py:2531
  - condition: >-
      Completion of a Choice is case sensitive even when the type was made with case_sensitive=False.
    fix: b964c1e2cb src/click/types.py:277
    others: ["1b9a657efe src/click/types.py:281"]
  - condition: >-
      An editor that saves within the resolution of the file system's clock leaves the modification time the
      same, and the edit is thrown away.
    fix: 11c286a37d src/click/_termui_impl.py:496
    others: ["12ebfd3509 click/_termui_impl.py:457"]
  - condition: >-
      The common spellings "on" and "off" are rejected as booleans.
    fix: ce498eb559 src/click/types.py:390
    others: ["b444e6355e src/click/types.py:407"]
  - condition: >-
      Arguments given to an invoked command never reach its context's params, so a second forward() from that
      command loses them.
    fix: 043511294a src/click/core.py:701
    others: ["4f3844656a src/click/core.py:671", "ca4e4d96e5 src/click/core.py:612"]
  - condition: >-
      Exiting through the context does not run the callbacks that were registered with call_on_close first.
    fix: c326df95e9 src/click/core.py:703

httpx:
  - condition: >-
      With verify=False the client certificate in `cert` is silently ignored.
    fix: 89599a9541 httpx/_config.py:42
  - condition: >-
      A zstd response with an empty body raises a DecodingError when the decoder is flushed.
    fix: 47f4a96ffa httpx/_decoders.py:194
  - condition: >-
      The async transport ignores the SSL context of an HTTP proxy, so an HTTPS proxy with a private CA cannot
      be used.
    fix: 88a81c5d31 httpx/_transports/default.py:305
    others: ["f8981f3d12 httpx/_transports/default.py:297"]
  - condition: >-
      When the challenge has no qop, HA1 goes into the response digest twice, so RFC 2069 servers reject it.
    fix: 99cba6ac64 httpx/_auth.py:283
    others: ["8327e13454 httpx/_auth.py:238", "850b4801d6 httpx/_auth.py:235"]
  - condition: >-
      With no chunk size, the text chunker hands out an empty string as a chunk.
    fix: 1e11096473 httpx/_decoders.py:215
  - condition: >-
      The raw_path of the ASGI scope includes the query string, which the ASGI specification forbids.
    fix: 90538a3b46 httpx/_transports/asgi.py:106
    others: ["a682f6f1c7 httpx/_transports/asgi.py:106"]
    rule: true
  - condition: >-
      An exception that the app raises before it completes its response propagates even with
      raise_app_exceptions=False.
    fix: a682f6f1c7 httpx/_transports/asgi.py:164
    others: ["1b4e7fbb48 httpx/_transports/asgi.py:154"]
  - condition: >-
      The WSGI environ lacks a key that PEP 3333 requires, the protocol of the request, so strict apps fail
      with a KeyError.
    fix: abb994c0c2 httpx/_transports/wsgi.py:104
    others: ["1ff67ea47c httpx/_transports/wsgi.py:98"]
  - condition: >-
      Parameters with an empty value, as in "a=&b=1", are dropped when a query string is parsed.
    fix: d5900cd40e httpx/_urls.py:543
    others: ["14a1704be5 httpx/_urls.py:569"]
    rule: true
  - condition: >-
      If the task is cancelled while send() reads the body, the response is not closed and its connection
      leaks.
    fix: 3350d7e683 httpx/_client.py:1607
    others: ["ff9813e84d httpx/_client.py:1603", "47266d763b httpx/_client.py:1599"]
    rule: true
  - condition: >-
      With no chunk size, the byte chunker hands out chunks of length zero.
    fix: 420911bc69 httpx/_decoders.py:175
  - condition: >-
      A response body that has no lexer is printed as rich markup, so text such as [/x] from a server crashes
      the client.
    fix: 2814fd379c httpx/_main.py:176
    rule: true
  - condition: >-
      Updating from headers that repeat a name keeps only the last of its values.
    fix: 321d4aa509 httpx/_models.py:968
  - condition: >-
      Iterating over a response that was read and has an empty body raises a ValueError, since the step of the
      range is zero.
    fix: 10b60d47c7 httpx/_models.py:1491
    others: ["1a6e254f72 httpx/_models.py:1181"]
  - condition: >-
      For a file given as a str, the length counts characters, so Content-Length is too small for non-ASCII
      text.
    fix: c75ddc26c7 httpx/_multipart.py:91
  - condition: >-
      For a URL without a port, the app is given the string "None" as SERVER_PORT.
    fix: 02a692aba5 httpx/_transports/wsgi.py:75
    others: ["2961f267fd httpx/_transports/wsgi.py:74", "f932af9172 httpx/_transports/wsgi.py:78"]
  - condition: >-
      The path in the ASGI scope still has its percent escapes, so a route with a space in it does not match.
    fix: e53f995994 httpx/_transports/asgi.py:91
    others: ["f932af9172 httpx/_transports/asgi.py:91", "876e722b24 httpx/_transports/asgi.py:108"]
  - condition: >-
      A proxy variable without a scheme, such as HTTP_PROXY=localhost:3128, is passed on as it is, and is no
      valid URL.
    fix: d76b2c2fb7 httpx/_utils.py:314
  - condition: >-
      Which brotli library is installed is probed again for every chunk that is decoded.
    fix: 9085582211 httpx/_decoders.py:114
    others: ["79425b28d0 httpx/decoders.py:104"]
    rule: true
  - condition: >-
      Closing the client leaves the connections of its proxies open.
    fix: 2714f32238 httpx/_client.py:864
  - condition: >-
      A Location header with a scheme but no host, such as "https:/path", gives a redirect URL that has no
      host.
    fix: 1f8fb28d93 httpx/client.py:331
  - condition: >-
      Credentials from .netrc overwrite an Authorization header that the caller has set.
    fix: 43331cfb3d httpx/client.py:388
  - condition: >-
      A user name and password in the URL are sent in the Host header.
    fix: dd3fbcc8d7 httpx/models.py:638
    others: ["fe1f9ed119 http3/models.py:539"]
  - condition: >-
      The check looks for a different method than the one that is called, so a purely async stream is never
      closed.
    fix: 78afd08e0f httpx/_client.py:1508
    others: ["befa57c6f9 httpx/_client.py:1508"]
    rule: true
  - condition: >-
      An httpcore error that is raised while the async stream closes reaches the caller as it is, and not as
      an httpx exception.
    fix: 0f280af8b1 httpx/_client.py:1503
    others: ["78afd08e0f httpx/_client.py:1509"]
  - condition: >-
      The mapped exception hides the traceback of the error that caused it.
    fix: 25507acdc9 httpx/_exceptions.py:359
    rule: true
  - condition: >-
      Form data together with an empty dict of files is sent as multipart, and not URL-encoded.
    fix: 430285f55b httpx/_content_streams.py:334
    others: ["11e7604d1a httpx/content_streams.py:277"]

gin:
  - condition: >-
      The copy of a context loses the errors that were attached to the original.
    fix: 293ad7edeb context.go:144
    others: ["414de60574 context.go:144", "41d8591eb1 context.go:143"]
  - condition: >-
      Hijack panics when the wrapped writer cannot be hijacked.
    fix: d75fcd4c9a response_writer.go:120
    others: ["234a6d4c00 response_writer.go:118", "32065bbd42 response_writer.go:112"]
    rule: true
  - condition: >-
      When a request has several X-Forwarded-For lines, only the first is considered, so a client can forge
      its address.
    fix: 9914178584 context.go:992
    others: ["0be805a675 context.go:767", "2d3d6d2f13 context.go:771"]
  - condition: >-
      Flush panics when the wrapped writer cannot flush, as under http.TimeoutHandler.
    fix: 26c3a62865 response_writer.go:131
    others: ["0552c3bc3a response_writer.go:113"]
    rule: true
  - condition: >-
      The os.File that RunFd makes for the descriptor is leaked.
    fix: c3d5a28ed6 gin.go:595
    others: ["39181329de gin.go:463"]
    rule: true
  - condition: >-
      After HandleContext returns, the old index points into the new route's handlers, so middleware can run
      twice.
    fix: 8763f33c65 gin.go:641
  - condition: >-
      An object that is bound from TOML is never checked against its binding tags.
    fix: e737e3e267 binding/toml.go:34
  - condition: >-
      With HandleMethodNotAllowed and no routes at all, the capacity is negative and the request panics.
    fix: 626d55b0c0 gin.go:693
  - condition: >-
      Reading a query parameter panics for a request that has no URL.
    fix: e0d46ded6c context.go:479
    others: ["815e1ce281 context.go:419"]
  - condition: >-
      HandlerNames does not allow for a nil handler in the chain, and lists a bogus name for it.
    fix: 36b0dede4b context.go:155
  - condition: >-
      Copy reads the Keys map while another goroutine may be in Set, which is a data race.
    fix: 646312aef6 context.go:127
    others: ["09f8224593 context.go:126", "739d2d9c80 context.go:124"]
  - condition: >-
      FullPath() is empty on a copy of the context.
    fix: 09f8224593 context.go:122
    others: ["739d2d9c80 context.go:122"]
  - condition: >-
      A file name with a double quote in it can break out of the filename parameter of Content-Disposition.
    fix: 2d4bbec941 context.go:1059
    others: ["8860527de6 context.go:1021", "540b1eff70 context.go:990"]
    rule: true
  - condition: >-
      A write error while rendering, such as a client that has gone, panics the handler.
    fix: 0c96a20209 context.go:927
    others: ["963acc4b0c context.go:458"]
    rule: true
  - condition: >-
      The default list of trusted proxies is meant to cover everyone, but covers no IPv6 address.
    fix: 87811a97bd gin.go:198
    others: ["39181329de gin.go:177"]
  - condition: >-
      The SameSite mode that one request sets survives in the pooled context, and applies to the cookies of a
      later request.
    fix: 6854212698 context.go:100
    others: ["3fe928994b context.go:100", "afb38396b5 context.go:98"]
  - condition: >-
      The regular expression for the method is compiled again on every call of Handle.
    fix: f1da692fbd routergroup.go:90
    rule: true
  - condition: >-
      The time that the comparison of credentials takes tells an attacker how much of a guess is right.
    fix: b01605bb5b auth.go:33
    others: ["b70b8ab20c auth.go:31"]
    rule: true
  - condition: >-
      On a broken pipe, the request is logged with its Authorization header in clear.
    fix: a7a6986d73 recovery.go:80
    others: ["4cabdd303f recovery.go:64", "f9de6049cb recovery.go:57"]
  - condition: >-
      On 32-bit platforms, Unix times after 2038 and all times in nanoseconds fail to parse.
    fix: 30b5f7e2d7 binding/form_mapping.go:273
    rule: true
  - condition: >-
      FormFile leaks the open file of the upload.
    fix: 0f951956d0 context.go:519
    others: ["dbc330b804 context.go:468"]
    rule: true
  - condition: >-
      Each request for a static file leaks the handle that was opened to see whether the file exists.
    fix: aabaccbba2 routergroup.go:196
    others: ["4a23c4f7b9 routergroup.go:196", "98c7ac7202 routergroup.go:193"]
    rule: true
  - condition: >-
      The copy shares the backing array of Params with the pooled context, so a later request overwrites them.
    fix: 6e320c97e8 context.go:92
    others: ["e207a3ce65 context.go:85"]
  - condition: >-
      A pooled context keeps the cached form of the previous request, so PostForm returns another request's
      values.
    fix: 75b9d2bed7 context.go:85
  - condition: >-
      If a handler replaces the chain with a shorter one, Next indexes past its end.
    fix: 4867ff9634 context.go:108
  - condition: >-
      Binding JSON panics for a request whose body is nil.
    fix: 64457fbca7 binding/json.go:27
  - condition: >-
      A form value that is no boolean is accepted for a bool field without an error.
    fix: 5636afe02d binding/form_mapping.go:164
  - condition: >-
      Extra headers are stored under the caller's spelling, so "content-type" ends up beside "Content-Type".
    fix: 7b1081a73f render/reader.go:40
    rule: true

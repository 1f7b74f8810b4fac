function! s:OpenPicks(file, terminal, window, ...) abort
  let picks = map(readfile(a:file), 'json_decode(v:val)')
  call delete(a:file)
  " Leave an error, which is exit code 2, on the screen.
  if a:2 == 2 | return | endif
  execute 'silent! bwipeout!' a:terminal
  call win_gotoid(a:window)
  if empty(picks) | return | endif
  call setqflist(map(picks, {_, pick -> {
        \ 'filename': pick.root . '/' . pick.path, 'text': get(pick, 'text', ''),
        \ 'lnum': get(pick, 'line', 1), 'col': get(pick, 'column', 1)}}))
  if len(picks) > 1 | copen | wincmd p | endif
  cfirst
endfunction

function! s:Pick(...) abort
  let [file, window] = [tempname(), win_getid()]
  let command = ['sh', '-c', 'exec fff-tui --json "$@" >"$0"', file] + a:000
  tabnew
  let Done = function('s:OpenPicks', [file, bufnr(), window])
  if has('nvim')
    call termopen(command, {'on_exit': Done})
    startinsert
  else
    call term_start(command, {'curwin': 1, 'exit_cb': Done})
    tnoremap <buffer> <C-W> <C-W>.
  endif
endfunction

command! -nargs=* Fff call s:Pick(<f-args>)

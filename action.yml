name: failloud
description: Finds the failures that AI agents cover up. Runs lint, test or drill, with annotations and a job summary.
inputs:
  command:
    description: lint, test or drill
    default: lint
  args:
    description: The command's arguments. Quotes group words, and nothing is expanded.
    default: ""
  working-directory:
    description: The folder to run it in
    default: .
runs:
  using: composite
  steps:
    # With the job's own Node and in the action's own folder, so that the agent's environment stays as it is.
    - name: Build failloud
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -d .failloud/built || { npm run --silent prepare -- .failloud/new && mv .failloud/new .failloud/built; }
    - name: Run failloud
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_ARGS: ${{ inputs.args }}
      run: |
        if [[ ! $ACTION_COMMAND =~ ^(lint|test|drill)$ ]]; then
          echo "::error title=failloud::The input \`command\` must be lint, test or drill."
          exit 2
        fi
        # xargs reads quotes as a shell does, and runs nothing that is in them.
        xargs printf '%s\0' "$ACTION_COMMAND" <<<"$ACTION_ARGS" >"$RUNNER_TEMP/failloud-words"
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done <"$RUNNER_TEMP/failloud-words"
        exec node "$GITHUB_ACTION_PATH/.failloud/built/dist/cli/main.js" \
          "${words[0]}" --github --markdown "$GITHUB_STEP_SUMMARY" "${words[@]:1}"

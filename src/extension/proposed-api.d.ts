// The proposed APIs that the manifest enables. A built-in extension may use them; @types/vscode leaves them out.
import 'vscode';

declare module 'vscode' {
  namespace workspace {
    function requestWorkspaceTrust(options?: { message?: string }): Thenable<boolean | undefined>;
  }

  namespace window {
    const onDidExecuteTerminalCommand: Event<{ terminal: Terminal; output: string | undefined }>;
  }

  class TabInputTextMerge {
    readonly result: Uri;
  }
}

import { File, Image, TextQuote, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Attachment } from '../../../common/protocol/engine-api.ts';
import { MAX_IMAGE_BYTES, tooMuchAttached } from '../../../common/run/limits.ts';
import { excerpt } from '../../../common/text/wording.ts';
import { remember } from '../../app/actions.ts';
import { useOffice } from '../../app/store.ts';
import { Button } from '../parts/controls.tsx';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
const ICONS = { file: File, text: TextQuote, image: Image };

export function attach(attachment: Attachment): void {
  const { attachments } = useOffice.getState().memory;
  if (
    attachment.kind === 'file' &&
    attachments.some((other) => other.kind === 'file' && other.path === attachment.path)
  )
    return;
  const refusal = tooMuchAttached([...attachments, attachment]);
  if (refusal) throw new Error(refusal);
  remember({ attachments: [...attachments, attachment] });
}

export async function attachImages(files: readonly globalThis.File[]): Promise<void> {
  for (const file of files) {
    const mimeType = IMAGE_TYPES.find((type) => type === file.type);
    if (!mimeType)
      throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image. Mention a project file with @.`);
    if (file.size > MAX_IMAGE_BYTES) {
      throw new Error(`${file.name} is over ${MAX_IMAGE_BYTES / 2 ** 20} MB. Paste a smaller image.`);
    }
    const url = await new Promise<string>((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result as string);
      reader.onerror = () => reject(new Error(`${file.name} could not be read. Copy it again.`));
      reader.readAsDataURL(file);
    });
    attach({ kind: 'image', label: file.name, mimeType, base64: url.slice(url.indexOf(',') + 1) });
  }
}

export function Attachments(): ReactNode {
  const attachments = useOffice((office) => office.memory.attachments);
  if (attachments.length === 0) return null;
  return (
    <ul className="attachments" aria-label="Attachments">
      {attachments.map((attachment, index) => {
        const Icon = ICONS[attachment.kind];
        const label = attachment.kind === 'file' ? attachment.path : attachment.label;
        return (
          <li key={index} title={attachment.kind === 'text' ? excerpt(attachment.text, 400) : label}>
            <Icon size={13} aria-hidden />
            <span>{label}</span>
            <Button
              kind="bare"
              icon={X}
              label={`Remove ${label}`}
              onPress={() => remember({ attachments: attachments.toSpliced(index, 1) })}
            />
          </li>
        );
      })}
    </ul>
  );
}

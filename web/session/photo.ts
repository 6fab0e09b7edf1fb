import { w } from "../words/mod.ts";

/** A model scales a larger picture down anyway, and a phone's own photos are too large for most. */
const MAX_SIDE_PX = 2000;
const MAX_UNCHANGED_BYTES = 1024 * 1024;

export interface Photo {
  kind: "image";
  name: string;
  data: string;
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]!);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** Prepares a picture to go with a message. A small PNG stays as it is. A photo is redrawn, which drops its location. */
export async function readPhoto(file: File): Promise<Photo> {
  const picture = await createImageBitmap(file).catch(() => Promise.reject(w.chat.notPicture(file.name)));
  const scale = Math.min(1, MAX_SIDE_PX / Math.max(picture.width, picture.height));
  if (file.type === "image/png" && scale === 1 && file.size <= MAX_UNCHANGED_BYTES) {
    return { kind: "image", name: file.name, data: await base64Of(file) };
  }
  const canvas = new OffscreenCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale));
  const context = canvas.getContext("2d")!;
  // JPEG has no transparency.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
  return { kind: "image", name: file.name.replace(/(\.\w+)?$/, ".jpg"), data: await base64Of(jpeg) };
}

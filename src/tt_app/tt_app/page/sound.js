// A tone for every call, and its word where the browser has a voice of its own.
let audio;

export function soundButton(button) {
  const show = () => { button.textContent = localStorage.sound ? "Sound on" : "Sound off"; };
  button.onclick = () => {
    localStorage.sound = localStorage.sound ? "" : "on";
    show();
    announce({ word: "", good: true });
  };
  show();
}

export function announce({ word, good }) {
  if (!localStorage.sound) return;
  audio ??= new AudioContext();
  audio.resume();
  const tone = new OscillatorNode(audio, { frequency: good ? 880 : 220 });
  const volume = new GainNode(audio, { gain: 0.3 });
  volume.gain.exponentialRampToValueAtTime(0.001, audio.currentTime + 0.2);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.2);
  const voice = speechSynthesis.getVoices().find((one) => one.localService && one.lang.startsWith("en"));
  if (voice && word) {
    speechSynthesis.cancel();
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(word), { voice, rate: 1.2 }));
  }
}

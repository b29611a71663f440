// The server's refusals, by the causes of refusals.py.
import { translator } from "common/language.js";

export const refusalText = translator({
  noServer: [
    "The server does not answer. The game goes on when “ascenseur web” can be reached again.",
    "Le serveur ne répond pas. La partie reprendra dès que « ascenseur web » sera joignable.",
    "Сервер не отвечает. Игра продолжится, когда «ascenseur web» снова будет доступен.",
  ],
  serverFailed: [
    "The server could not do that. Try again.",
    "Le serveur n’a pas pu le faire. Réessayez.",
    "Сервер не справился. Попробуйте ещё раз.",
  ],
  badRequest: [
    "The server refused that: {detail}.",
    "Le serveur a refusé cette demande. Rechargez la page.",
    "Сервер отклонил запрос. Обновите страницу.",
  ],
  badRules: [
    "These rules cannot be played: {detail}.",
    "Ces règles ne sont pas jouables. Vérifiez les manches et le décompte.",
    "По этим правилам играть нельзя. Проверьте раунды и подсчёт очков.",
  ],
  badName: [
    "Give a name of up to {n} characters that no person or bot here has, and not “You”.",
    "Donnez un nom d’au plus {n} caractères, que personne ne porte ici, pas même un bot, et autre que « You ».",
    "Нужно имя не длиннее {n} знаков, какого нет ни у людей, ни у ботов за столом, и не «You».",
  ],
  badFile: [
    "That game is no longer there.",
    "Cette partie n’est plus là.",
    "Этой игры больше нет.",
  ],
  noToken: [
    "This table has a new code. Scan it to come in.",
    "Cette table a un nouveau code. Scannez-le pour entrer.",
    "У стола новый код. Отсканируйте его, чтобы войти.",
  ],
  notHost: ["Only the host may do that.", "Seul l’hôte peut le faire.", "Это может только хозяин."],
  noSeat: [
    "You have no seat in this game.",
    "Vous n’avez pas de place dans cette partie.",
    "В этой игре у вас нет места.",
  ],
  hintsOff: [
    "The host has turned hints off.",
    "L’hôte a désactivé les conseils.",
    "Хозяин отключил советы.",
  ],
  movedOn: [
    "The game had moved on, so that was not played.",
    "La partie avait avancé : cela n’a pas été joué.",
    "Игра уже ушла вперёд, и ход не принят.",
  ],
  seatTaken: ["That seat is taken.", "Cette place est prise.", "Это место занято."],
  seatedTwice: [
    "One person is chosen for two seats.",
    "Une personne est choisie pour deux places.",
    "Один человек выбран на два места.",
  ],
  notWaiting: ["They are no longer asking.", "Cette demande a été retirée.", "Запрос уже отозван."],
  botsNotNamed: [
    "Start the server with that game’s bots on its command line.",
    "Relancez le serveur avec les bots de cette partie sur la ligne de commande.",
    "Запустите сервер, указав ботов этой игры в командной строке.",
  ],
  gameGone: [
    "This game has been put away. Its record is in the server’s folder.",
    "Cette partie a été rangée. Son relevé est dans le dossier du serveur.",
    "Эта игра убрана. Её запись лежит в папке сервера.",
  ],
  tooMany: [
    "Too many requests are open. Close some tabs.",
    "Trop de demandes sont en cours. Fermez des onglets.",
    "Слишком много запросов. Закройте лишние вкладки.",
  ],
  stuck: [
    "The game cannot go on. The terminal where the server runs says why.",
    "La partie ne peut pas continuer. Le terminal du serveur dit pourquoi.",
    "Игра не может продолжаться. Причина видна в терминале сервера.",
  ],
});

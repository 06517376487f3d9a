//! A token on a pty that keeps a true session, and says in it whatever it is told to.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::sync::{LazyLock, Mutex};
use std::thread;

use system_tests::terminal::{open_port, pty};
use token_client::channel::{Direction, transcript};
use token_client::{Device, Options, Token};
use token_keys::{Algorithm, PrivateKey, PublicKey};
use token_protocol::frame::{Decoder, Frame, Kind};
use token_protocol::messages::{Failure, Hello, Info, Reply, Request, Welcome, reply, request};
use token_protocol::{Message, labels};

pub static IDENTITY: LazyLock<PrivateKey> =
    LazyLock::new(|| crate::key_files::key(Algorithm::MlDsa65));

/// The bodies of the next replies. When they run out, every request is refused.
pub static SCRIPT: Mutex<VecDeque<Vec<u8>>> = Mutex::new(VecDeque::new());

pub fn encode(kind: reply::Kind) -> Vec<u8> {
    Reply { kind: Some(kind) }.encode_to_vec()
}

pub fn open() -> Token {
    let (device, path) = pty();
    let port = open_port(&path);
    thread::spawn(move || {
        let _held_open = port;
        serve(&device);
    });
    let info = Info {
        serial: "A1".into(),
        ..Info::default()
    };
    *SCRIPT.lock().unwrap() = [encode(reply::Kind::Info(info))].into();
    Token::open(&Options {
        device: Some(Device::Port(path)),
        ..Options::default()
    })
    .unwrap()
}

fn serve(mut device: &File) {
    let (mut decoder, mut replies) = (Decoder::default(), None::<Direction>);
    let bytes = BufReader::new(device).bytes();
    for frame in bytes.filter_map(|byte| decoder.push(byte.unwrap())) {
        let Frame { kind, number, body } = frame.unwrap();
        let plain = |body| Frame {
            kind: Kind::Reply,
            number,
            body,
        };
        let reply = match kind {
            Kind::SealedRequest => {
                (replies.as_mut().unwrap()).seal(Kind::SealedReply, number, &next_in_script())
            }
            Kind::Request => match Request::decode(&body[..]).unwrap().kind {
                Some(request::Kind::Hello(hello)) => {
                    let (welcome, direction) = welcome(&hello);
                    replies = Some(direction);
                    plain(encode(reply::Kind::Welcome(welcome)))
                }
                _ => plain(next_in_script()),
            },
            _ => continue,
        };
        device.write_all(&reply.encode().unwrap()).unwrap();
    }
}

fn next_in_script() -> Vec<u8> {
    let next = SCRIPT.lock().unwrap().pop_front();
    next.unwrap_or_else(|| encode(reply::Kind::Failure(Failure::default())))
}

pub fn welcome(hello: &Hello) -> (Welcome, Direction) {
    let host_key = PublicKey::new(Algorithm::MlKem768, &hello.encapsulation_key).unwrap();
    let encapsulation = host_key.encapsulate().unwrap();
    let mut welcome = Welcome {
        ciphertext: encapsulation.ciphertext,
        identity: IDENTITY.public_key().as_bytes().into(),
        salt: vec![0; 32],
        initialised: true,
        signature: Vec::new(),
    };
    let transcript = transcript(&host_key, &welcome);
    welcome.signature = sign_as_identity(labels::HANDSHAKE, &transcript);
    let replies = Direction::new(&encapsulation.secret, &transcript, labels::REPLIES);
    (welcome, replies)
}

pub fn sign_as_identity(context: &[u8], message: &[u8]) -> Vec<u8> {
    let mu = IDENTITY.public_key().mu(context, message).unwrap();
    IDENTITY.sign_deterministic(&mu).unwrap()
}
